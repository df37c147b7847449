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

export interface PileOptions {
  /** Its own cards, top first, which go back to it at each new deal. */
  cards?: Counted;
  /** Whether they are shuffled as a deal starts. By default they are, unless everyone sees them. */
  shuffle?: boolean;
  /**
   * By default, those who don't see the pile are not told where cards leave or enter it, while all
   * its cards are face down. False tells them, and true makes the pile refuse face-up cards.
   */
  secretPlaces?: boolean;
}

/** Describes a pile for `createGame`, where its viewers alone will not do. */
export function pile(
  seenBy: Viewers = [],
  { cards = [], shuffle, secretPlaces }: PileOptions = {},
): v1.PileSetting {
  const setting = { seenBy: audience(seenBy), cards: counted(cards), shuffle, secretPlaces };
  return create(v1.PileSettingSchema, setting);
}

/**
 * Describes a named note for `Game.play`, whose text only these players see. With no `seenBy`, a
 * note that exists keeps its audience, and a new one is seen by everyone. With an empty list, only
 * the house sees it.
 */
export function note(text: string, seenBy?: Viewers): v1.NoteChange {
  const change = { text, seenBy: seenBy === undefined ? undefined : audience(seenBy) };
  return create(v1.NoteChangeSchema, change);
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
