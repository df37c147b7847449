// Rebuilds a shoe's order from its secret, by "The algorithm" in docs/reference/fairness.md.

import { createHash } from "node:crypto";

export const RANKS = "A23456789TJQK";
export const SUITS = "CDHS";

export interface Recipe {
  secret: Buffer;
  seeds: string[];
  decks: number;
  /** Codes of the cards put on top. */
  stack: string[];
  /** Codes of the cards that lay on the table when the shoe started. */
  onTable: string[];
}

/** The codes of a shoe's cards, in the order that it deals them. */
export function rebuild({ secret, seeds, decks, stack, onTable }: Recipe): string[] {
  const stream = words(deriveKey(secret, seeds));
  const cards = Array.from({ length: 52 * decks }, (_, p) => p);
  for (let i = cards.length - 1; i > 0; i--) {
    const j = below(stream, i + 1);
    [cards[i], cards[j]] = [cards[j], cards[i]];
  }
  const cut = below(stream, cards.length);
  cards.push(...cards.splice(0, cut));

  for (const code of [...stack, ...onTable]) {
    const copies = cards.filter((p) => codeOf(p) === code);
    if (copies.length === 0) throw new Error(`the shoe has no ${code} left to remove`);
    cards.splice(cards.indexOf(Math.min(...copies)), 1);
  }
  return [...stack, ...cards.map(codeOf)];
}

export function deriveKey(secret: Buffer, seeds: string[]): Buffer {
  const framed = seeds.flatMap((seed) => [u32(Buffer.byteLength(seed)), Buffer.from(seed)]);
  return sha256(Buffer.from("croupier-shoe-v1"), secret, ...framed);
}

export function* words(key: Buffer): Generator<number, never> {
  for (let counter = 0n; ; counter++) {
    const block = sha256(key, u64(counter));
    for (let offset = 0; offset < block.length; offset += 4) yield block.readUInt32BE(offset);
  }
}

export function sha256(...parts: Buffer[]): Buffer {
  return createHash("sha256").update(Buffer.concat(parts)).digest();
}

function below(stream: Iterator<number, never>, n: number): number {
  const limit = 2 ** 32 - (2 ** 32 % n);
  for (;;) {
    const word = stream.next().value;
    if (word < limit) return word % n;
  }
}

function codeOf(p: number): string {
  const c = p % 52;
  return RANKS[c % 13] + SUITS[Math.floor(c / 13)];
}

function u32(n: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(n);
  return bytes;
}

function u64(n: bigint): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(n);
  return bytes;
}
