// The calls about one game, on which playing it sealed is built.

import { clone } from "@bufbuild/protobuf";
import { type Client, createClient } from "@connectrpc/connect";
import {
  type CallOptions,
  callOptions,
  type ChangeOptions,
  type Connection,
  duration,
  int64,
  type Integer,
} from "./connection.js";
import { required } from "./errors.js";
import * as parts from "./game-parts.js";
import * as v1 from "./v1.js";
import { applyEvent, type Viewed } from "./views.js";
import { pages, watch, type WatchOptions } from "./watching.js";

interface Guarded extends ChangeOptions, Viewed {
  /** Refuses with STALE_VERSION if the game has changed since this version. */
  expectedVersion?: Integer;
}

export interface PlayOptions extends Guarded {
  /** Replaces the game's one public note. */
  note?: string;
  /**
   * Named notes: text, a `note()` that says who sees it, or null to remove one. Given plain text, a
   * note keeps its audience, and a new one is public.
   */
  notes?: Record<string, string | v1.NoteChange | null>;
  /** Sets the game's timer in seconds, or clears it with 0. */
  timer?: number;
  /** These two narrow `expectedVersion` to the piles and notes that they name. */
  unchangedPiles?: string[];
  unchangedNotes?: string[];
}

/** Name the house, or the player, who is "" for a spectator. Name a token's own player too. */
export type FollowOptions = Omit<WatchOptions, "after"> &
  Viewed &
  ({ viewer: string } | { house: true });

export interface GameUpdate {
  /** A new object each time, which is the caller's to keep. */
  view: v1.Game;
  /** What just happened. The first update has none. */
  event?: v1.GameEvent;
  /** The game's first event. */
  created: v1.GameEvent;
}

/** The calls of a `Game`. Each shows what its `viewer` may see. */
export class GameCalls {
  readonly #connection: Connection;
  readonly #rpc: Client<typeof v1.GameService>;

  constructor(
    connection: Connection,
    readonly id: string,
  ) {
    this.#connection = connection;
    this.#rpc = createClient(v1.GameService, connection);
  }

  /** The game's version, notes and piles. A card that is hidden from the viewer has no `code`. */
  async get(options: CallOptions & Viewed = {}): Promise<v1.Game> {
    const request = this.#viewed(options);
    return required((await this.#rpc.getGame(request, callOptions(options))).game);
  }

  /** Makes one step or several, in order and atomically, and returns the game after them. */
  async play(steps: v1.Step | v1.Step[], options: PlayOptions = {}): Promise<v1.Game> {
    const { note, unchangedPiles, unchangedNotes } = options;
    const request = {
      ...this.#change(options),
      ...{ steps: [steps].flat(), note, unchangedPiles, unchangedNotes },
      notes: Object.entries(options.notes ?? {}).map(([name, given]) => {
        const change = typeof given === "string" ? parts.note(given) : given;
        return { name, text: change?.text, seenBy: change?.seenBy };
      }),
      timer: duration(options.timer),
      expectedVersion: int64(options.expectedVersion),
    };
    return required((await this.#rpc.makePlay(request, callOptions(options))).game);
  }

  /**
   * Mixes a player's seed into the next deal, which must have this `commitment` if given. After
   * `closeSeeds`, it takes only the seed that the player pledged.
   */
  async addSeed(
    playerId: string,
    seed: string,
    options: ChangeOptions & Viewed & { commitment?: string } = {},
  ): Promise<v1.Game> {
    const request = { ...this.#change(options), playerId, seed, commitment: options.commitment };
    return required((await this.#rpc.addGameSeed(request, callOptions(options))).game);
  }

  /** Promises a seed for the next deal. `playSealed` does this for you. */
  async pledgeSeed(
    playerId: string,
    pledge: string,
    options: ChangeOptions & Viewed & { commitment: string },
  ): Promise<v1.Game> {
    const request = { ...this.#change(options), playerId, pledge, commitment: options.commitment };
    return required((await this.#rpc.pledgeSeed(request, callOptions(options))).game);
  }

  /** The signed evidence for one viewer's side of a deal. Keep an `audit` from the players. */
  async proof(
    deal: Integer,
    options: CallOptions & { viewer?: string; audit?: boolean } = {},
  ): Promise<v1.SignedProof> {
    const { viewer, audit } = options;
    const request = { gameId: this.id, deal: BigInt(deal), viewer, audit };
    const proofs = createClient(v1.ProofService, this.#connection);
    return required((await proofs.getDealProof(request, callOptions(options))).signedProof);
  }

  /** Closes the game. If it is sealed, its last events reveal the secret of the deal under way. */
  async delete(options: Guarded = {}): Promise<v1.GameEvent[]> {
    const request = { ...this.#change(options), expectedVersion: int64(options.expectedVersion) };
    return (await this.#rpc.deleteGame(request, callOptions(options))).events;
  }

  /** The events so far, or only one `deal`'s, fetched a page at a time. */
  events(
    options: CallOptions & Viewed & { after?: Integer; deal?: Integer; pageSize?: number } = {},
  ): AsyncGenerator<v1.GameEvent, void> {
    const { after, deal, pageSize } = options;
    const request = { ...this.#viewed(options), after: int64(after), deal: int64(deal), pageSize };
    return pages(
      (pageToken) => this.#rpc.listGameEvents({ ...request, pageToken }, callOptions(options)),
      (page) => page.events,
    );
  }

  /** Each event once and in order, until the game is deleted. It reconnects by itself. */
  watch(options: WatchOptions & Viewed = {}): AsyncGenerator<v1.GameEvent, void> {
    const request = { ...this.#viewed(options), heartbeats: true };
    return watch(
      this.#connection,
      (after, call) => this.#rpc.watchGameEvents({ ...request, after }, call),
      options,
    );
  }

  /** The view as it stands, and then as it is after each event, until the game is deleted. */
  async *follow(options: FollowOptions): AsyncGenerator<GameUpdate, void> {
    const view = await this.get(options);
    const request = { ...this.#viewed(options), pageSize: 1 };
    const { events } = await this.#rpc.listGameEvents(request, callOptions(options));
    const created = required(events.at(0));
    yield { view: clone(v1.GameSchema, view), created };
    for await (const event of this.watch({ ...options, after: view.lastEvent })) {
      applyEvent(view, event, { created, viewer: options.viewer, house: options.house });
      yield { view: clone(v1.GameSchema, view), event, created };
    }
  }

  #viewed({ viewer, house }: Viewed) {
    return { gameId: this.id, viewer, house };
  }

  #change(options: ChangeOptions & Viewed) {
    return { ...this.#viewed(options), requestId: options.requestId };
  }
}
