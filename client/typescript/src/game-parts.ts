// Viewers, cards, piles and notes, in the forms that callers give them.

import { create } from "@bufbuild/protobuf";
import * as v1 from "./v1.js";

/** Give this as the viewers to show something to every player and spectator. */
export const EVERYONE = Symbol("everyone");

/** Everyone, one player, or a list of players. An empty list is nobody. */
export type Viewers = typeof EVERYONE | string | readonly string[];

/** Cards in any notation, labels, or cards from a view. */
export type GameCards = string | readonly (string | { code: string })[];

/** Codes and labels in order, or a count for each. */
export type Counted = GameCards | Readonly<Record<string, number>>;

/**
 * Describes a pile for `createGame`, where its viewers alone will not do. With `secretPlaces`,
 * those who don't see it are not told where cards leave or enter. Its own `cards` are top first.
 */
export function pile(
  seenBy: Viewers = [],
  { secretPlaces, cards = [] }: { secretPlaces?: boolean; cards?: Counted } = {},
): v1.PileSetting {
  const setting = { seenBy: audience(seenBy), secretPlaces, cards: counted(cards) };
  return create(v1.PileSettingSchema, setting);
}

/** Describes a named note for `Game.play`, whose text only these players see. */
export function note(text: string, seenBy: Viewers = EVERYONE): v1.NoteChange {
  return create(v1.NoteChangeSchema, { text, seenBy: audience(seenBy) });
}

export function audience(seenBy: Viewers): v1.Audience {
  const init = seenBy === EVERYONE ? { everyone: true } : { players: [seenBy].flat() };
  return create(v1.AudienceSchema, init);
}

export function cardNames(cards: GameCards): string[] {
  return [cards].flat().map((card) => (typeof card === "string" ? card : card.code));
}

export function counted(cards: Counted): { code: string; count?: number }[] {
  if (typeof cards === "string" || Array.isArray(cards)) {
    return cardNames(cards).map((code) => ({ code }));
  }
  return Object.entries(cards as Record<string, number>).map(([code, count]) => ({ code, count }));
}
