// Blackjack tables.

import type { MessageInitShape } from "@bufbuild/protobuf";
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
import { CroupierError, required } from "./errors.js";
import { cardNames, type GameCards } from "./game-parts.js";
import { Seat } from "./seats.js";
import * as v1 from "./v1.js";
import { pages, watch, type WatchOptions } from "./watching.js";

/** A preset's name, or any of the contract's rules. */
export type Rules = string | MessageInitShape<typeof v1.RulesSchema>;

export interface TableOptions extends ChangeOptions {
  /** Each player's id and chips. An object puts ids such as "42" first, so a Map is taken too. */
  players?: Record<string, Integer> | Map<string, Integer>;
  stack?: GameCards;
  seed?: Integer;
  /** These two are in seconds. */
  betTimeout?: number;
  turnTimeout?: number;
  sitOutAfterMissedBets?: number;
  key?: string;
}

/** A setting that is left out stays as it is, and null removes a maximum or a timer. */
export interface TableUpdate extends ChangeOptions {
  paused?: boolean;
  minBet?: Integer;
  maxBet?: Integer | null;
  maxSideBet?: Integer | null;
  /** These two are in seconds. */
  betTimeout?: number | null;
  turnTimeout?: number | null;
}

/** A blackjack table. */
export class Table {
  readonly #connection: Connection;
  readonly #rpc: Client<typeof v1.BlackjackService>;

  constructor(
    connection: Connection,
    readonly id: string,
    /** Sentences about rules that were set but have no effect. Only `createTable` gives them. */
    readonly warnings: string[] = [],
  ) {
    this.#connection = connection;
    this.#rpc = createClient(v1.BlackjackService, connection);
  }

  /** The seat of a player who has joined. */
  seat(playerId: string): Seat {
    return new Seat(this.#connection, this.id, playerId);
  }

  /** Seats a player, by default in the lowest free seat, from the next round on. */
  async join(
    playerId: string,
    chips: Integer = 0,
    options: ChangeOptions & { name?: string; seatNumber?: number } = {},
  ): Promise<Seat> {
    const { name, seatNumber } = options;
    const request = { ...this.#change(options), playerId, chips: BigInt(chips), name, seatNumber };
    await this.#rpc.joinTable(request, callOptions(options));
    return this.seat(playerId);
  }

  /** The table as a player may see it. */
  async get(options: CallOptions = {}): Promise<v1.Table> {
    return required((await this.#rpc.getTable({ tableId: this.id }, callOptions(options))).table);
  }

  /**
   * Pauses or resumes the table, or sets its limits and timers from the next round on. A pause
   * returns the bets that are down, and new limits return those that lie outside them.
   */
  async update(options: TableUpdate): Promise<v1.Table> {
    const { paused, minBet, maxBet, maxSideBet, betTimeout, turnTimeout } = options;
    const removable = {
      max_bet: maxBet,
      max_side_bet: maxSideBet,
      bet_timeout: betTimeout,
      turn_timeout: turnTimeout,
    };
    const request = {
      ...this.#change(options),
      paused,
      minBet: int64(minBet),
      maxBet: int64(maxBet ?? undefined),
      maxSideBet: int64(maxSideBet ?? undefined),
      betTimeout: duration(betTimeout ?? undefined),
      turnTimeout: duration(turnTimeout ?? undefined),
      unset: Object.entries(removable).flatMap(([name, value]) => (value === null ? name : [])),
    };
    return required((await this.#rpc.updateTable(request, callOptions(options))).table);
  }

  /** Deals now to the seats that have bet, without waiting for the others. */
  async deal(options: ChangeOptions = {}): Promise<v1.Table> {
    return required((await this.#rpc.dealRound(this.#change(options), callOptions(options))).table);
  }

  /** Between rounds, ends the shoe in use and reveals its secret. */
  async retireShoe(options: ChangeOptions = {}): Promise<v1.Table> {
    const reply = await this.#rpc.retireShoe(this.#change(options), callOptions(options));
    return required(reply.table);
  }

  /** Closes the table. Its last events hold the final chips and the remaining secrets. */
  async delete(options: ChangeOptions = {}): Promise<v1.Event[]> {
    return (await this.#rpc.deleteTable(this.#change(options), callOptions(options))).events;
  }

  /** The signed evidence for one shoe and its rounds. */
  async proof(shoe: Integer, options: CallOptions = {}): Promise<v1.SignedProof> {
    const request = { tableId: this.id, shoe: BigInt(shoe) };
    const proofs = createClient(v1.ProofService, this.#connection);
    return required((await proofs.getShoeProof(request, callOptions(options))).signedProof);
  }

  /** The events so far, or only one `round`'s, fetched a page at a time. */
  events(
    options: CallOptions & { after?: Integer; round?: Integer } = {},
  ): AsyncGenerator<v1.Event, void> {
    const request = { tableId: this.id, after: int64(options.after), round: int64(options.round) };
    return pages(
      (pageToken) => this.#rpc.listEvents({ ...request, pageToken }, callOptions(options)),
      (page) => page.events,
    );
  }

  /** Each event once and in order, until the table is deleted. It reconnects by itself. */
  watch(options: WatchOptions = {}): AsyncGenerator<v1.Event, void> {
    return watch(
      this.#connection,
      (after, call) => this.#rpc.watchEvents({ tableId: this.id, after, heartbeats: true }, call),
      options,
    );
  }

  /**
   * The view as it stands, and then each event with a view that includes it, until the table is
   * deleted. Working out a table's view takes its rules, so the server is asked for each new one.
   */
  async *follow(
    options: Omit<WatchOptions, "after"> = {},
  ): AsyncGenerator<{ view: v1.Table; event?: v1.Event }, void> {
    let view = await this.get(options);
    let isDeleted = false;
    yield { view };
    for await (const event of this.watch({ ...options, after: view.lastEvent })) {
      try {
        if (event.number > view.lastEvent && !isDeleted) view = await this.get(options);
      } catch (error) {
        isDeleted = error instanceof CroupierError && error.reason === "TABLE_NOT_FOUND";
        if (!isDeleted) throw error;
      }
      yield { view, event };
    }
  }

  #change({ requestId }: ChangeOptions) {
    return { tableId: this.id, requestId };
  }
}

export function createTableRequest(
  rules: Rules,
  options: TableOptions,
): MessageInitShape<typeof v1.CreateTableRequestSchema> {
  const { players = {}, sitOutAfterMissedBets, key, requestId } = options;
  const balances = players instanceof Map ? [...players] : Object.entries(players);
  return {
    ...{ sitOutAfterMissedBets, key, requestId },
    rules: typeof rules === "string" ? { preset: rules } : rules,
    players: balances.map(([playerId, chips]) => ({ playerId, chips: BigInt(chips) })),
    stack: cardNames(options.stack ?? []).map((code) => ({ code })),
    seed: int64(options.seed),
    betTimeout: duration(options.betTimeout),
    turnTimeout: duration(options.turnTimeout),
  };
}
