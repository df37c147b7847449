// Replays a revealed deal's shuffles and moves, and compares every card that the viewer was shown.

import type * as v1 from "../v1.js";
import { Chance } from "./chance.js";
import { check, same } from "./check.js";
import { codeOf } from "./pack.js";

/** A card in a pile. A sealed deal's marker has no code unless the proof opens it. */
interface Lying {
  code: string | undefined;
  faceUp: boolean;
}

/** What a deal's chance comes from. */
export interface Revealed {
  secret: Uint8Array;
  /** In the order that they are mixed. */
  seeds: string[];
  stack: string[];
}

const VEIL_MODULUS = 1024;

export class Piles {
  readonly #piles = new Map<string, Lying[]>();
  #uses = 0;

  constructor(codes: Map<string, (string | undefined)[]>) {
    for (const [name, pile] of codes) {
      this.#piles.set(
        name,
        pile.map((code) => ({ code, faceUp: false })),
      );
    }
  }

  get names(): string[] {
    return [...this.#piles.keys()];
  }

  /** Applies an event that needs no secret, as those between deals do not. */
  arrange({ case: kind, value }: v1.GameEvent["kind"]): void {
    if (kind === "pileSet") {
      if (!this.#piles.has(value.pile)) this.#piles.set(value.pile, []);
      compare(value.cards, this.#pile(value.pile));
    } else if (kind === "pileRemoved") {
      check(this.#pile(value.pile).length === 0, "a pile is removed with cards in it");
      this.#piles.delete(value.pile);
    }
  }

  async apply(kind: v1.GameEvent["kind"], deal: Revealed): Promise<void> {
    switch (kind.case) {
      case "pileShuffled":
        return this.#shuffle(kind.value, deal);
      case "cardsMoved":
        return this.#move(kind.value, deal);
      case "cardsDealt":
        return this.#deal(kind.value);
      case "cardsTurned":
        return this.#turn(kind.value, deal);
      default:
        return this.arrange(kind);
    }
  }

  async #shuffle(event: v1.PileShuffled, deal: Revealed): Promise<void> {
    let codes = this.#pile(event.pile).map(({ code }) => code);
    if (event.stacked) {
      check(same(deal.stack.toSorted(), codes.toSorted()), "the stack is not the game's cards");
      codes = deal.stack;
    } else {
      codes = await (await this.#nextUse(deal)).shuffle(codes);
    }
    const pile = codes.map((code) => ({ code, faceUp: false }));
    this.#piles.set(event.pile, pile);
    compare(event.cards, pile);
  }

  async #move(event: v1.CardsMoved, deal: Revealed): Promise<void> {
    const [source, target] = [this.#pile(event.fromPile), this.#pile(event.toPile)];
    const { places, toPlace } = await unveil(event, deal.secret);
    const cards = await this.#choose(source, places, event.atRandom, deal);
    for (const place of places.toReversed()) source.splice(place, 1);
    check(toPlace === undefined || !event.toBottom, "the cards are laid in two places");
    const at = toPlace ?? (event.toBottom ? target.length : 0);
    check(at >= 0 && at <= target.length, "the cards are laid outside the pile");
    target.splice(at, 0, ...cards);
    lay(cards, event.faceUp, event.cards);
  }

  #deal({ fromPile, count, shares, faceUp }: v1.CardsDealt): void {
    const source = this.#pile(fromPile);
    check(shares.length > 0, "the cards are dealt to no pile");
    check(count > 0 && count * shares.length <= source.length, "the pile can't deal that many");
    for (const [i, card] of source.splice(0, count * shares.length).entries()) {
      this.#pile(shares[i % shares.length].pile).unshift(card);
    }
    for (const { pile, cards } of shares) lay(this.#pile(pile).slice(0, count), faceUp, cards);
  }

  async #turn(event: v1.CardsTurned, deal: Revealed): Promise<void> {
    const veil = event.veil && { ...event.veil, toPlace: undefined }; // A turn lays no card.
    const { places } = await unveil({ places: event.places, veil }, deal.secret);
    const cards = await this.#choose(this.#pile(event.pile), places, event.atRandom, deal);
    lay(cards, event.faceUp, event.cards);
  }

  async #choose(pile: Lying[], places: number[], atRandom: boolean, deal: Revealed) {
    const rise = places.every((place, i) => place > (places[i - 1] ?? -1) && place < pile.length);
    check(rise, "the places do not rise within the pile");
    if (atRandom) {
      const picked = await (await this.#nextUse(deal)).pick(places.length, pile.length);
      check(same(places, picked), "the places are not those that the secret picks");
    }
    return places.map((place) => pile[place]);
  }

  #nextUse({ secret, seeds }: Revealed): Promise<Chance> {
    return Chance.ofDeal(this.#uses++, secret, seeds);
  }

  #pile(name: string): Lying[] {
    const pile = this.#piles.get(name);
    check(pile, `there is no pile "${name}"`);
    return pile;
  }
}

/** Returns an event's true places, which must agree with any that the viewer was told. */
export async function unveil(
  told: {
    places: number[];
    toPlace?: number;
    veil?: Pick<v1.Veil, "nonce" | "places" | "toPlace">;
  },
  secret: Uint8Array,
): Promise<{ places: number[]; toPlace?: number }> {
  const { veil } = told;
  if (!veil) return told;
  check(veil.nonce.length === 16, "the veil's nonce is not 16 bytes");
  const chance = await Chance.ofVeil(veil.nonce, secret);
  const lift = async (veiled: number) => {
    check(veiled >= 0 && veiled < VEIL_MODULUS, "a veiled place is out of range");
    return (veiled - (await chance.below(VEIL_MODULUS)) + VEIL_MODULUS) % VEIL_MODULUS;
  };
  const places = veil.places.length > 0 ? [] : told.places;
  for (const veiled of veil.places) places.push(await lift(veiled));
  const toPlace = veil.toPlace === undefined ? told.toPlace : await lift(veil.toPlace);
  const placesAgree = told.places.length === 0 || same(told.places, places);
  check(placesAgree && (told.toPlace ?? toPlace) === toPlace, "the veil hides other places");
  return { places, toPlace };
}

function lay(cards: Lying[], faceUp: boolean, shown: v1.GameCard[]): void {
  for (const card of cards) card.faceUp = faceUp;
  check(!faceUp || shown.length === cards.length, "face-up cards are not shown");
  compare(shown, cards);
}

function compare(shown: v1.GameCard[], cards: Lying[]): void {
  if (shown.length === 0) return;
  check(shown.length === cards.length, `${shown.length} cards are shown, not ${cards.length}`);
  for (const [i, { code, faceUp }] of cards.entries()) {
    const seen = codeOf(shown[i]);
    check(code !== undefined, `${seen} is shown, but the proof does not open its marker`);
    check(seen === code, `${seen} is shown, but the card there was ${code}`);
    check(shown[i].faceUp === faceUp, `${seen} is shown the wrong way up`);
  }
}
