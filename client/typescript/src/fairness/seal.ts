// Sealed deals: pledges, and the seal that says which card each marker stands for.

import type { Proof } from "../v1.js";
import { fromHex, join, sha256, text, toHex, u32 } from "./bytes.js";
import { check, same } from "./check.js";

export type Seal = Pick<Proof, "byMarker" | "byCard" | "openings">;

/** Text that nobody could guess, to use as a seed. */
export function newSeed(): string {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}

/** The hash with which a player promises a seed for the deal that has this commitment. */
export async function pledge(commitment: string, playerId: string, seed: string): Promise<string> {
  const committed = fromHex(commitment);
  check(committed, "the commitment is not 32 bytes of hex");
  return toHex(await sha256("croupier-pledge-v1", committed, text(playerId), text(seed)));
}

export async function sealCommitment(pack: string[], secret: Uint8Array, seal: Seal) {
  for (const hashes of [seal.byMarker, seal.byCard]) {
    const isWhole = hashes.length === pack.length && hashes.every(({ length }) => length === 32);
    check(isWhole, "the seal does not have two hashes of 32 bytes for each card");
  }
  const cards = join([u32(pack.length), ...pack.map(text)]);
  const lists = join([...seal.byMarker, ...seal.byCard]);
  return toHex(await sha256("croupier-sealed-v1", cards, await sha256(secret), lists));
}

/** Returns the code that each marker stands for, or undefined if the proof does not open it. */
export async function openMarkers(pack: string[], seal: Seal): Promise<(string | undefined)[]> {
  const codes = pack.map((): string | undefined => undefined);
  for (const { marker, card, salt } of seal.openings) {
    check(marker in pack && card in pack && salt.length === 16, "an opening is malformed");
    const hash = (list: number) => sha256(Uint8Array.of(list), salt, u32(marker), u32(card));
    const opens =
      same(await hash(0), seal.byMarker[marker]) && same(await hash(1), seal.byCard[card]);
    check(opens, `the opening of marker ${marker} does not match the seal`);
    codes[marker] = pack[card];
  }
  return codes;
}
