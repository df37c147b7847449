// Plays a round of blackjack on a Croupier server, narrates it, and verifies the shoe.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { equals } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { type Blackjack, connect } from "./connect.js";
import { reason } from "./errors.js";
import type { Event } from "./gen/croupier/v1/event_pb.js";
import { Action } from "./gen/croupier/v1/rules_pb.js";
import { type Seat, type Table, TableSchema } from "./gen/croupier/v1/table_pb.js";
import { narrate } from "./narrate.js";
import { describe, verify } from "./verifier.js";
import { watch } from "./watch.js";

const playerId = "ada";

async function main(address: string): Promise<void> {
  const client = connect(address);
  const { table } = await client.createTable({
    rules: { preset: "vegas" },
    players: [{ playerId, chips: 100n }],
    requestId: randomUUID(),
  });
  assert(table?.nextShoe);
  const tableId = table.id;
  console.log(`Opened table ${tableId}`);

  // The seed is chosen after the commitment is saved, so the server cannot have planned for it.
  const saved = { commitment: table.nextShoe.commitment, seed: randomUUID() };
  await client.addSeed({ tableId, playerId, ...saved, requestId: randomUUID() });

  const [events, lastEvent] = await Promise.all([record(client, tableId), play(client, tableId)]);
  const shoes = verify(events, lastEvent, [saved]);
  const ours = shoes.find((shoe) => shoe.commitment === saved.commitment);
  assert(ours?.verified, "the shoe was never revealed");
  console.log(describe(ours));
}

async function record(client: Blackjack, tableId: string): Promise<Event[]> {
  const events = [];
  for await (const event of watch(client, tableId)) {
    narrate(event);
    events.push(event);
  }
  return events;
}

/** Plays a round, closes the table, and returns the number of its last event. */
async function play(client: Blackjack, tableId: string): Promise<bigint> {
  await betTooMuch(client, tableId);
  let [seat] = (await betTwice(client, tableId)).seats;
  while (seat.legalActions.length > 0) {
    const { table } = await client.act({
      tableId,
      playerId,
      action: choose(seat),
      turnToken: seat.turnToken,
      requestId: randomUUID(),
    });
    assert(table);
    [seat] = table.seats;
  }
  const { events } = await client.deleteTable({ tableId, requestId: randomUUID() });
  return events[events.length - 1].number;
}

/** Shows how to tell one refusal from another. */
async function betTooMuch(client: Blackjack, tableId: string): Promise<void> {
  try {
    await client.placeBet({ tableId, playerId, amount: 500n, requestId: randomUUID() });
  } catch (error) {
    if (reason(error) !== "NOT_ENOUGH_CHIPS") throw error;
    console.log(`Refused with NOT_ENOUGH_CHIPS: ${ConnectError.from(error).rawMessage}`);
    return;
  }
  throw new Error("a bet of more than the balance was accepted");
}

/** Sends one bet twice, as a client does when the first reply is lost. */
async function betTwice(client: Blackjack, tableId: string): Promise<Table> {
  const bet = { tableId, playerId, amount: 10n, requestId: randomUUID() };
  const { table: first } = await client.placeBet(bet);
  const { table: repeat } = await client.placeBet(bet);
  const { table: now } = await client.getTable({ tableId });
  assert(first && repeat && now);
  if (!equals(TableSchema, repeat, first) || !equals(TableSchema, now, first)) {
    throw new Error("the repeated bet was taken as a new one");
  }
  console.log("The repeated bet got the first reply and changed nothing");
  return now;
}

function choose(seat: Seat): Action {
  if (seat.legalActions.includes(Action.DECLINE)) return Action.DECLINE;
  return seat.hands[seat.handIndex].total < 17 ? Action.HIT : Action.STAND;
}

try {
  assert(process.argv.length === 3, "usage: play.js HOST:PORT");
  await main(process.argv[2]);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
