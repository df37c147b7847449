// The house's part: hold'em with no betting. The state of a hand is all in the game.

import { type Client, CroupierError, EVERYONE, type Game, steps, type v1 } from "croupier-client";
import * as table from "./table.js";

const GAME_KEY = "holdem/example";
const HANDS = Object.fromEntries(table.PLAYERS.map((player) => [player, [player]]));
const PILES = { deck: [], muck: [], board: EVERYONE, ...HANDS } as const;

/** A move that the rules don't allow. Its message is for the player. */
export class Refusal extends Error {}

export interface Waits {
  /** How long a deal waits for the pledged seeds. It should outlast a reload of the page. */
  revealSeconds: number;
  /** How long a hand may stand still before a player who is out of it may end it. */
  stallSeconds: number;
}

export class Dealer {
  /** The hand of each player's fold that has not reached Croupier yet. */
  readonly #folds = new Map<string, number>();

  constructor(
    private readonly client: Client,
    private readonly waits: Waits,
  ) {}

  /** The key leads a back end that has restarted, or a second one, to the same game. */
  async game(): Promise<Game> {
    try {
      return await this.client.findGame(GAME_KEY);
    } catch (error) {
      if (!hasReason(error, "GAME_NOT_FOUND")) throw error;
    }
    return this.client.createGame({ key: GAME_KEY, piles: PILES }).catch((error: unknown) => {
      if (!hasReason(error, "KEY_TAKEN")) throw error;
      return this.client.findGame(GAME_KEY);
    });
  }

  /** Folds in this hand, whatever stage it has reached since the player asked. */
  async fold(player: string, hand: number): Promise<void> {
    this.#folds.set(player, hand);
    const view = await this.#muck(await this.game(), player, hand);
    const tooLate = "Your fold came too late:";
    if (Number(view.deal?.number) !== hand) throw new Refusal(`${tooLate} hand ${hand} had ended.`);
    if (!table.stillIn(view).includes(player)) return;
    if (view.note === "showdown") throw new Refusal(`${tooLate} your cards had been shown.`);
    throw new Refusal("The others folded first, so the hand is yours.");
  }

  /** Makes the move, unless it has been made or is not this player's to make. */
  async advance(player: string, { hand, stage }: table.Move): Promise<void> {
    const game = await this.game();
    // A fold that was asked for in an outage must come before any showdown.
    for (const [folder, folded] of this.#folds) await this.#muck(game, folder, folded);
    const isDue = (view: v1.Game) => {
      const next = table.nextMove(view, player);
      return next?.hand === hand && next.stage === stage;
    };
    if (stage === "preflop") {
      const view = await guarded(game, (view, expectedVersion) => {
        if (!isDue(view) || view.nextDeal?.seedsClosed) return;
        const plan = planFor(table.pledged(view.nextDeal));
        return game.play(steps.closeSeeds({ plan }), { expectedVersion });
      });
      if (isDue(view)) await waitForSeeds(game, this.waits.revealSeconds);
    }
    await guarded(game, async (view, expectedVersion) => {
      if (!isDue(view)) return;
      const timer = stage ? this.waits.stallSeconds : 0;
      const notes = { result: stage === "showdown" ? await this.#result(game, view) : "" };
      return game.play(stepsTo(stage, view), { note: stage, notes, timer, expectedVersion });
    });
  }

  /** Names the winners. If the game has moved on from `seen`, the play will be refused as stale. */
  async #result(game: Game, seen: v1.Game): Promise<string> {
    const view = await game.get({ house: true });
    if (view.version !== seen.version) return "";
    const players = table.stillIn(view);
    const cards = players.map((player) => table.cardsOf(view, player));
    const { hands } = await this.client.rankHands(cards, { board: table.cardsOf(view, "board") });
    const winners = players.filter((_, seat) => hands[seat].place === 1);
    const best = hands.find(({ place }) => place === 1)?.text;
    return `${winners.join(" and ")} ${winners.length > 1 ? "split the pot" : "wins"}: ${best}`;
  }

  async #muck(game: Game, player: string, hand: number): Promise<v1.Game> {
    const after = await guarded(game, (view, expectedVersion) => {
      if (Number(view.deal?.number) !== hand || !table.mayFold(view, player)) return;
      return game.play(muck(player), { expectedVersion });
    });
    if (this.#folds.get(player) === hand) this.#folds.delete(player);
    return after;
  }
}

/** Lets `decide` play from the latest view, and asks again if another play got in first. */
async function guarded(
  game: Game,
  decide: (view: v1.Game, version: bigint) => Promise<v1.Game | undefined> | undefined,
): Promise<v1.Game> {
  for (;;) {
    const view = await game.get();
    try {
      return (await decide(view, view.version)) ?? view;
    } catch (error) {
      if (!hasReason(error, "STALE_VERSION")) throw error;
    }
  }
}

async function waitForSeeds(game: Game, seconds: number): Promise<void> {
  const signal = AbortSignal.timeout(1000 * seconds);
  try {
    for await (const { view } of game.follow({ viewer: "", signal })) {
      if (view.deal || table.unrevealed(view.nextDeal).length === 0) return;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** The pile that gets each card of the deck. It is fixed before anyone can know their order. */
function planFor(players: string[]): string[] {
  const streets = ["muck", "board", "board", "board", "muck", "board", "muck", "board"];
  return [...players, ...players, ...streets];
}

function stepsTo(stage: table.Stage, view: v1.Game): v1.Step[] {
  switch (stage) {
    case "preflop": {
      // The plan must be kept, so one who left after pledging is dealt cards, which are mucked.
      const deal = steps.deal("deck", table.planned(view.nextDeal), { count: 2 });
      return [deal, ...table.unrevealed(view.nextDeal).map(muck)];
    }
    case "showdown":
      return table.stillIn(view).map((player) => steps.setPile(player, EVERYONE));
    case "":
      return [steps.newDeal()];
    default: {
      const count = stage === "flop" ? 3 : 1;
      return [steps.move("deck", "muck"), steps.move("deck", "board", { count, toBottom: true })];
    }
  }
}

function muck(player: string): v1.Step {
  return steps.move(player, "muck", { allBut: 0 });
}

function hasReason(error: unknown, reason: string): boolean {
  return error instanceof CroupierError && error.reason === reason;
}
