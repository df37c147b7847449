// The feed of all an owner's events.

import { createClient } from "@connectrpc/connect";
import type { Connection } from "./connection.js";
import { type FeedEntry, FeedService } from "./v1.js";
import { resuming, type StreamOptions } from "./watching.js";

export interface FeedFilter {
  /** Start after this cursor. By default, start at the oldest entry. */
  after?: string;
  /** The kinds of event to give, as the contract spells them, such as "player_left". */
  kinds?: string[];
  /** Gives games' events too, as a spectator sees them, or with `house` as the house does. */
  games?: boolean;
  house?: boolean;
  /** These two keep only one table's or game's events. */
  tableId?: string;
  gameId?: string;
}

export type FeedOptions = FeedFilter & StreamOptions<string>;

export function feedRequest({ after, kinds, games, house, tableId, gameId }: FeedFilter) {
  return { after, kinds, games, house, tableId, gameId };
}

export async function* feed(
  connection: Connection,
  options: FeedOptions,
): AsyncGenerator<FeedEntry, void> {
  const rpc = createClient(FeedService, connection);
  let cursor = options.after ?? "";
  const replies = resuming(
    connection,
    (after, call) => rpc.watchFeed({ ...feedRequest(options), after }, call),
    () => cursor,
    options,
  );
  for await (const reply of replies) {
    yield* reply.entries;
    cursor = reply.cursor;
  }
}
