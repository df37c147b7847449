// The stream of words that a key gives, and the shuffles and picks that are made from it.

import { sha256, text, u64 } from "./bytes.js";
import { check } from "./check.js";
import { PACK } from "./pack.js";

export class Chance {
  #counter = 0;
  #words: number[] = [];

  constructor(readonly key: Uint8Array) {}

  static async ofShoe(secret: Uint8Array, seeds: string[]): Promise<Chance> {
    return new Chance(await sha256("croupier-shoe-v1", secret, ...seeds.map(text)));
  }

  /** `use` counts a deal's shuffles and random picks from 0. */
  static async ofDeal(use: number, secret: Uint8Array, seeds: string[]): Promise<Chance> {
    return new Chance(await sha256("croupier-deal-v1", u64(use), secret, ...seeds.map(text)));
  }

  static async ofVeil(nonce: Uint8Array, secret: Uint8Array): Promise<Chance> {
    return new Chance(await sha256("croupier-veil-v1", nonce, secret));
  }

  async below(n: number): Promise<number> {
    const limit = 2 ** 32 - (2 ** 32 % n);
    for (;;) {
      const word = this.#words.shift();
      if (word === undefined) {
        const block = new DataView((await sha256(this.key, u64(this.#counter++))).buffer);
        this.#words = range(8).map((i) => block.getUint32(4 * i));
      } else if (word < limit) {
        return word % n;
      }
    }
  }

  async shuffle<T>(items: readonly T[]): Promise<T[]> {
    const shuffled = [...items];
    for (let i = shuffled.length - 1; i > 0; i--) {
      const j = await this.below(i + 1);
      [shuffled[i], shuffled[j]] = [shuffled[j], shuffled[i]];
    }
    return shuffled;
  }

  /** Picks `count` of `size` places, in rising order. */
  async pick(count: number, size: number): Promise<number[]> {
    const [left, taken] = [range(size), [] as number[]];
    while (taken.length < count) taken.push(...left.splice(await this.below(left.length), 1));
    return taken.sort((a, b) => a - b);
  }
}

export interface ShoeRecipe {
  secret: Uint8Array;
  seeds: string[];
  decks: number;
  /** The codes of the cards that were put on top. */
  stack: string[];
  /** The codes of the cards that lay on the table when the shoe started. */
  onTable: string[];
}

/** The codes of a shoe's cards, in the order that it deals them. */
export async function shoeOrder(recipe: ShoeRecipe): Promise<string[]> {
  const chance = await Chance.ofShoe(recipe.secret, recipe.seeds);
  const cards = await chance.shuffle(range(52 * recipe.decks));
  cards.push(...cards.splice(0, await chance.below(cards.length)));
  for (const code of [...recipe.stack, ...recipe.onTable]) {
    const copies = cards.filter((card) => PACK[card % 52] === code);
    check(copies.length > 0, `the shoe has no ${code} left to remove`);
    cards.splice(cards.indexOf(Math.min(...copies)), 1);
  }
  return [...recipe.stack, ...cards.map((card) => PACK[card % 52])];
}

function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}
