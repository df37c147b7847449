// Reading a page at a time, or from a stream that resumes.

import type { CallOptions as ConnectOptions } from "@connectrpc/connect";
import type { CallOptions, Connection, Integer } from "./connection.js";
import { type CroupierError, fromTransport, unavailable, VerificationError } from "./errors.js";
import { sleep, startTimer } from "./retries.js";

export interface StreamOptions<Place> extends Omit<CallOptions, "timeout"> {
  /** The seconds without a reply after which the connection is replaced. It is 40 by default. */
  silence?: number;
  /** Told of each failure that the stream will get past, and of where it will resume. */
  onRetry?: (error: CroupierError, after: Place) => void;
  /** Told as soon as the stream is working again after a failure. Events wait for its promise. */
  onResume?: () => unknown;
}

export interface WatchOptions extends StreamOptions<bigint> {
  /** Start after the event with this number. By default, start at the first. */
  after?: Integer;
}

// The server sends a heartbeat every 15 seconds, so this lets one be lost and the next be late.
const SILENCE = 40;

export async function* watch<E extends { number: bigint }>(
  connection: Connection,
  open: (after: bigint, options: ConnectOptions) => AsyncIterable<{ events: E[] }>,
  options: WatchOptions,
): AsyncGenerator<E, void> {
  const start = BigInt(options.after ?? 0);
  let after = start;
  for await (const { events } of resuming(connection, open, () => after, options)) {
    for (const event of events) {
      // A token gets the creation event, and then may start later than was asked.
      const mayJump = (after === start || after === 1n) && event.number > after;
      if (event.number !== after + 1n && !mayJump) {
        throw new VerificationError(`Event ${event.number} came after event ${after}.`);
      }
      after = event.number;
      yield event;
    }
  }
}

/** Yields a stream's replies, and opens it again at the caller's `place` whenever it breaks. */
export async function* resuming<Place, Reply>(
  connection: Connection,
  open: (after: Place, options: ConnectOptions) => AsyncIterable<Reply>,
  place: () => Place,
  { silence = SILENCE, onRetry, onResume, metadata, signal }: StreamOptions<Place>,
): AsyncGenerator<Reply, void> {
  let attempts = connection.attempts();
  let isResuming = false;
  for (;;) {
    signal?.throwIfAborted();
    const stream = new AbortController();
    const close = () => stream.abort();
    const giveUp = () => stream.abort(unavailable(`The server was silent for ${silence} seconds.`));
    let stopTimer = startTimer(giveUp, 1000 * silence);
    signal?.addEventListener("abort", close);
    try {
      for await (const reply of open(place(), { headers: metadata, signal: stream.signal })) {
        stopTimer(); // The time that the caller takes over an event is not silence.
        attempts = connection.attempts();
        if (isResuming) await onResume?.();
        isResuming = false;
        yield reply;
        stopTimer = startTimer(giveUp, 1000 * silence);
      }
      return;
    } catch (thrown) {
      signal?.throwIfAborted();
      const error = fromTransport(thrown);
      // The server counts a broken stream against the quota until it notices the break.
      const awaitsOldStream = isResuming && error.reason === "QUOTA_EXCEEDED";
      if (!attempts.shouldRetry(error) && !awaitsOldStream) throw error;
      isResuming = true;
      onRetry?.(error, place());
    } finally {
      stopTimer();
      signal?.removeEventListener("abort", close);
      close();
    }
    await sleep(attempts.nextPause());
  }
}

export async function* pages<Page extends { nextPageToken: string }, Item>(
  fetchPage: (pageToken: string) => Promise<Page>,
  itemsOf: (page: Page) => Item[],
): AsyncGenerator<Item, void> {
  let pageToken = "";
  do {
    const page = await fetchPage(pageToken);
    yield* itemsOf(page);
    pageToken = page.nextPageToken;
  } while (pageToken);
}
