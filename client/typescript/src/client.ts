import type { DescService } from "@bufbuild/protobuf";
import * as connect from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import {
  type CallOptions,
  callOptions,
  type ClientOptions,
  Connection,
  duration,
  int64,
  type Integer,
} from "./connection.js";
import { invalid, required } from "./errors.js";
import { feed, type FeedFilter, type FeedOptions, feedRequest } from "./feed.js";
import { cardNames, type GameCards } from "./game-parts.js";
import { createGameRequest, Game, type GameOptions } from "./games.js";
import { createTableRequest, type Rules, Table, type TableOptions } from "./tables.js";
import * as v1 from "./v1.js";
import type { Viewed } from "./views.js";
import { pages } from "./watching.js";

export interface TokenOptions extends CallOptions {
  /** The seconds that it lasts: ten minutes by default, and at most an hour. */
  ttl?: number;
  /**
   * The event after which it reads, where 0 is the whole history. By default a player reads from
   * when they last joined the table or were first named in the game. A spectator's token needs it.
   */
  after?: Integer;
  /** At a table, lets the token bet and act for its own seat. */
  canPlay?: boolean;
}

export interface ListOptions extends CallOptions {
  /** Lists only those whose keys start with this, in order of key instead of oldest first. */
  keyPrefix?: string;
}

export interface RankOptions extends CallOptions {
  /** The cards that all hands share. With none, "holdem" also ranks stud and draw. */
  board?: GameCards;
  game?: keyof typeof POKER_GAMES;
}

const POKER_GAMES = { holdem: v1.PokerGame.HOLDEM, omaha: v1.PokerGame.OMAHA };

/** The way in to a Croupier server. It holds no resource, so it needs no closing. */
export class Client {
  readonly #connection: Connection;

  /** `server` is the URL of the server's `--http` port, or any Connect transport, such as gRPC. */
  constructor(server: string | connect.Transport, options: ClientOptions = {}) {
    if (typeof server === "string") {
      if (!/^https?:\/\//.test(server)) {
        throw invalid(
          `Give the URL of the --http port, as in http://127.0.0.1:8080, not ${server}.`,
        );
      }
      server = createConnectTransport({ baseUrl: server, useBinaryFormat: true });
    }
    this.#connection = new Connection(server, options);
  }

  /** The generated client of any service, with this client's credentials, retries and errors. */
  service<S extends DescService>(service: S): connect.Client<S> {
    return connect.createClient(service, this.#connection);
  }

  /** The game with this id. */
  game(gameId: string): Game {
    return new Game(this.#connection, gameId);
  }

  /** A new game, by default of one pack in one pile. */
  async createGame(options: GameOptions = {}): Promise<Game> {
    const request = createGameRequest(options);
    const { game } = await this.service(v1.GameService).createGame(request, callOptions(options));
    return this.game(required(game).id);
  }

  /** The game that was created with this key. */
  async findGame(key: string, options: CallOptions = {}): Promise<Game> {
    const { game } = await this.service(v1.GameService).getGame({ key }, callOptions(options));
    return this.game(required(game).id);
  }

  /** Your games, fetched a page at a time. A damaged one is left out. */
  listGames(options: ListOptions & Viewed = {}): AsyncGenerator<v1.Game, void> {
    const { keyPrefix, viewer, house } = options;
    const rpc = this.service(v1.GameService);
    return pages(
      (pageToken) => rpc.listGames({ keyPrefix, viewer, house, pageToken }, callOptions(options)),
      (page) => page.games,
    );
  }

  /** The table with this id. */
  table(tableId: string): Table {
    return new Table(this.#connection, tableId);
  }

  /** A new blackjack table, with a preset's name or with rules such as `{ preset, decks }`. */
  async createTable(rules: Rules = {}, options: TableOptions = {}): Promise<Table> {
    const request = createTableRequest(rules, options);
    const reply = await this.service(v1.BlackjackService).createTable(
      request,
      callOptions(options),
    );
    return new Table(this.#connection, required(reply.table).id, reply.warnings);
  }

  /** The table that was created with this key. */
  async findTable(key: string, options: CallOptions = {}): Promise<Table> {
    const { table } = await this.service(v1.BlackjackService).getTable(
      { key },
      callOptions(options),
    );
    return this.table(required(table).id);
  }

  /** Your tables, or one player's, fetched a page at a time. A damaged one is left out. */
  listTables(options: ListOptions & { playerId?: string } = {}): AsyncGenerator<v1.Table, void> {
    const { keyPrefix, playerId } = options;
    const rpc = this.service(v1.BlackjackService);
    return pages(
      (pageToken) => rpc.listTables({ keyPrefix, playerId, pageToken }, callOptions(options)),
      (page) => page.tables,
    );
  }

  /** Each of your events once and in order, for ever. Save an entry's `cursor` to resume later. */
  feed(options: FeedOptions = {}): AsyncGenerator<v1.FeedEntry, void> {
    return feed(this.#connection, options);
  }

  /** The feed's next entries. Call again with the reply's `cursor` while it has `more`. */
  feedPage(
    options: FeedFilter & CallOptions & { pageSize?: number } = {},
  ): Promise<v1.ListFeedResponse> {
    const request = { ...feedRequest(options), pageSize: options.pageSize };
    return this.service(v1.FeedService).listFeed(request, callOptions(options));
  }

  /** A card from any notation, or from a value and a suit's name. Bad input sets `errorFlag`. */
  async makeCard(card?: string, suit?: string, options: CallOptions = {}): Promise<v1.Card> {
    const code = suit === undefined ? card : `${card ?? "A"} of ${suit}`;
    const request = { card: { code, errorFlag: code === "" } };
    const reply = await this.service(v1.CardService).makeCard(request, callOptions(options));
    return required(reply.card);
  }

  /** Ranks a poker showdown. The reply's `hands` are in the order given, and winners have place 1. */
  async rankHands(
    hands: readonly GameCards[],
    options: RankOptions = {},
  ): Promise<v1.RankHandsResponse> {
    const { board = [], game = "holdem" } = options;
    if (!Object.hasOwn(POKER_GAMES, game)) throw invalid('Give `game` as "holdem" or "omaha".');
    const request = { hands: hands.map(asText), board: asText(board), game: POKER_GAMES[game] };
    return this.service(v1.CardService).rankHands(request, callOptions(options));
  }

  /** Mints a token with which one player, or a spectator, can call about a game or a table. */
  async createToken(place: Game | Table, playerId = "", options: TokenOptions = {}) {
    const request = {
      ...idField(place),
      playerId,
      ttl: duration(options.ttl),
      after: int64(options.after),
      canPlay: options.canPlay,
    };
    return (await this.service(v1.TokenService).createToken(request, callOptions(options))).token;
  }

  /** Ends a player's tokens for a game or a table within a second. One minted afterwards works. */
  async revokeTokens(place: Game | Table, playerId: string, options: CallOptions = {}) {
    const request = { ...idField(place), playerId };
    await this.service(v1.TokenService).revokeTokens(request, callOptions(options));
  }

  /** The key that checks this server's proofs. Players should get it from elsewhere. */
  async publicKey(options: CallOptions = {}): Promise<Uint8Array> {
    return (await this.service(v1.ProofService).getPublicKey({}, callOptions(options))).publicKey;
  }

  /** The present key and those before it, newest first, to check saved proofs with. */
  async publicKeys(options: CallOptions = {}): Promise<Uint8Array[]> {
    const reply = await this.service(v1.ProofService).getPublicKey({}, callOptions(options));
    return [reply, ...reply.earlierKeys].map((key) => key.publicKey);
  }
}

function idField(place: Game | Table) {
  return place instanceof Game ? { gameId: place.id } : { tableId: place.id };
}

/** A card that the viewer can't see has no code. The server must refuse it, not overlook it. */
function asText(cards: GameCards): string {
  if (typeof cards === "string") return cards;
  const names = cardNames(cards).map((name) => name || "unseen");
  return names.join(" ");
}
