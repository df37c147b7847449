// Keeping a game's view up to date from its events, with no call to the server.

import { clone, create } from "@bufbuild/protobuf";
import { invalid } from "./errors.js";
import { gameCard, startingCodes } from "./fairness/pack.js";
import * as v1 from "./v1.js";

/** Whose view it is: a player's, the house's, or by default a spectator's. */
export interface Viewed {
  /** The player whom the reply is for. By default it is the token's player, or a spectator. */
  viewer?: string;
  /** Shows every note, and each pile that any player sees. It needs a key, and no `viewer`. */
  house?: boolean;
}

/**
 * Changes a viewer's `view` of a game, in place, to how it is after their next event. An event that
 * the view has had already is skipped. `created` is the game's first event, which says where a new
 * deal puts the cards. `Game.follow` does all this for you.
 */
export function applyEvent(
  view: v1.Game,
  event: v1.GameEvent,
  { created, ...side }: Viewed & { created: v1.GameEvent },
): void {
  if (side.house && side.viewer) throw invalid("Give a viewer or house, not both.");
  if (event.number <= view.lastEvent) return;
  if (event.number > view.lastEvent + 1n) {
    throw invalid(`The view needs event ${view.lastEvent + 1n} next, not event ${event.number}.`);
  }
  if (created?.kind.case !== "gameCreated") throw invalid("`created` is the game's first event.");
  // The view takes parts of a copy, so that changing the view never changes the caller's event.
  const { kind } = clone(v1.GameEventSchema, event);
  updateDeals(view, kind);
  updateNotes(view, kind);
  updatePiles(view, kind);
  if (!view.deal) putCardsBack(view, kind, created.kind.value, side);
  for (const pile of view.piles) pile.size = pile.cards.length;
  view.lastEvent = event.number;
}

type Kind = v1.GameEvent["kind"];

function updateDeals(view: v1.Game, { case: kind, value }: Kind): void {
  const next = view.nextDeal ?? create(v1.DealSchema);
  switch (kind) {
    case "gameCreated":
      view.version = 1n;
      ({ stacked: view.stacked, sealed: view.sealed, callerSeeded: view.callerSeeded } = value);
      break;
    case "dealCommitted":
      view.nextDeal = create(v1.DealSchema, {
        number: value.dealNumber,
        commitment: value.commitment,
      });
      break;
    case "seedPledged":
      next.pledges.push(
        create(v1.PledgeSchema, { playerId: value.playerId, pledge: value.pledge }),
      );
      break;
    case "seedsClosed":
      next.seedsClosed = true;
      ({ plan: next.plan, plannedPiles: next.plannedPiles } = value);
      break;
    case "dealSeeded":
      view.version = value.version;
      next.seeds.push(value.seed);
      for (const pledge of next.pledges) pledge.revealed ||= pledge.playerId === value.playerId;
      break;
    case "dealStarted":
      view.deal = clone(v1.DealSchema, next);
      break;
    case "dealsAbandoned": {
      const { number, commitment } = view.deal ?? {};
      view.deal &&= create(v1.DealSchema, { number, commitment, abandoned: true });
      view.version = value.version;
      break;
    }
    case "dealEnded":
      view.deal = undefined;
  }
}

function updateNotes(view: v1.Game, { case: kind, value }: Kind): void {
  switch (kind) {
    case "noteSet": {
      const note = findOrAdd(view.notes, create(v1.NoteSchema, { name: value.name }));
      note.text = value.text;
      note.seenBy = value.seenBy;
      break;
    }
    case "noteRemoved":
      view.notes = view.notes.filter(({ name }) => name !== value.name);
      break;
    case "timerSet":
      view.deadline = value.deadline;
      break;
    case "timerFired":
      view.deadline = undefined;
      view.timerFired = true;
      view.version = value.version;
      break;
    case "playEnded":
      view.note = value.note ?? view.note;
      view.timerFired = false;
      view.version = value.version;
  }
}

function updatePiles(view: v1.Game, { case: kind, value }: Kind): void {
  const pileNamed = (name: string) => {
    const pile = view.piles.find((pile) => pile.name === name);
    if (!pile) throw invalid(`The view has no pile "${name}"; give the events of its own game.`);
    return pile;
  };
  switch (kind) {
    case "pileSet": {
      const pile = findOrAdd(view.piles, create(v1.PileSchema, { name: value.pile }));
      pile.secretPlaces = value.secretPlaces;
      pile.seenBy = value.seenBy;
      const stillSeen = pile.cards.map((card) => (card.faceUp ? card : unseen()));
      pile.cards = value.cards.length > 0 ? value.cards : stillSeen;
      break;
    }
    case "pileRemoved":
      view.piles = view.piles.filter(({ name }) => name !== value.pile);
      break;
    case "pileShuffled": {
      const pile = pileNamed(value.pile);
      pile.cards = orUnseen(value.cards, pile.cards.length);
      break;
    }
    case "cardsMoved": {
      // A viewer who is not told a place sees no card of that pile, so any place will do.
      const anyPlaces = value.veil?.places.keys() ?? [];
      const places = new Set(value.places.length > 0 ? value.places : anyPlaces);
      const [source, target] = [pileNamed(value.fromPile), pileNamed(value.toPile)];
      source.cards = source.cards.filter((_, place) => !places.has(place));
      const at = value.toPlace ?? (value.toBottom ? target.cards.length : 0);
      target.cards.splice(at, 0, ...orUnseen(value.cards, places.size));
      break;
    }
    case "cardsDealt":
      for (const { pile, cards } of value.shares) {
        const taken = pileNamed(value.fromPile).cards.splice(0, value.count);
        pileNamed(pile).cards.unshift(...orUnseen(cards, taken.length));
      }
      break;
    case "cardsTurned":
      for (const [i, place] of value.places.entries()) {
        pileNamed(value.pile).cards.splice(place, 1, value.cards[i] ?? unseen());
      }
  }
}

/** Gives each pile the cards that it has between deals, which are public. */
function putCardsBack(view: v1.Game, kind: Kind, created: v1.GameCreated, side: Viewed): void {
  if (kind.case === "gameCreated" || kind.case === "pilesReset") {
    const settings = kind.value.piles.length > 0 ? kind.value.piles : created.piles;
    view.piles = settings.map(({ name, secretPlaces, seenBy }) =>
      create(v1.PileSchema, { name, secretPlaces, seenBy }),
    );
  } else if (kind.case !== "pileSet") return;
  const codes = startingCodes(created);
  for (const pile of view.piles) {
    const { everyone, players = [] } = pile.seenBy ?? {};
    const isSeen = everyone || players.some((player) => side.house || player === side.viewer);
    pile.cards = (codes.get(pile.name) ?? []).map(isSeen ? gameCard : unseen);
  }
}

function findOrAdd<T extends { name: string }>(items: T[], fresh: T): T {
  const found = items.find(({ name }) => name === fresh.name);
  if (!found) items.push(fresh);
  return found ?? fresh;
}

function unseen(): v1.GameCard {
  return create(v1.GameCardSchema);
}

function orUnseen(cards: v1.GameCard[], count: number): v1.GameCard[] {
  return cards.length > 0 ? cards : Array.from({ length: count }, unseen);
}
