import { setTimeout as sleep } from "node:timers/promises";
import type { Blackjack } from "./connect.js";
import { isUnavailable } from "./errors.js";
import type { Event } from "./gen/croupier/v1/event_pb.js";

/** Yields each of a table's events once, in order, until the table is deleted. */
export async function* watch(client: Blackjack, tableId: string): AsyncGenerator<Event> {
  let after = 0n;
  for (;;) {
    try {
      for await (const { events } of client.watchEvents({ tableId, after })) {
        for (const event of events) {
          yield event;
          after = event.number;
        }
      }
      return;
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      console.error(`Resuming after event ${after}`);
      await sleep(500);
    }
  }
}
