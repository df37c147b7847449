// What a back end uses: the house's view, showdowns, lobbies, timers and the feed.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { applyEvent, Client, EVERYONE, note, pile, steps, v1 } from "croupier-client";
import { collect, eventually, Server } from "./harness.js";

const server = await Server.start();
after(() => server.close());
const client = new Client(server.url);

const codes = (view: v1.Game) => view.piles.map(({ cards }) => cards.map(({ code }) => code));

void test("the house sees every hand and note, in views, events and the feed", async () => {
  const bank = pile("bob", { cards: "2C", shuffle: false });
  const piles = { stock: [], board: EVERYONE, ada: "ada", bank } as const;
  const game = await client.createGame({ piles, cards: "AS KH", shuffle: false });
  const updates = game.follow({ house: true });
  const notes = { ledger: note("owed 5", []) };
  await updates.next();
  const view = await game.play(steps.move("stock", "ada"), { notes, house: true });

  assert.deepEqual([codes(view), view.notes[0].text], [[[""], [], ["AS"], ["2C"]], "owed 5"]);
  assert.deepEqual(codes(await game.get()), [[""], [], [""], [""]]);
  const events = await collect(game.events({ house: true }));
  const { entries } = await client.feedPage({ gameId: game.id, house: true });
  assert.deepEqual(
    entries.map(({ gameEvent }) => gameEvent),
    events,
  );
  const kept = create(v1.GameSchema);
  applyEvent(kept, events[0], { created: events[0], house: true });
  assert.deepEqual(codes(kept)[3], ["2C"]);
  for await (const update of updates) {
    if (update.view.lastEvent < view.lastEvent) continue;
    assert.deepEqual([codes(update.view), update.view.notes], [codes(view), view.notes]);
    break;
  }
  const player = new Client(server.url, { apiKey: await client.createToken(game, "ada") });
  await assert.rejects(player.game(game.id).get({ house: true }), { reason: "TOKEN_NOT_ALLOWED" });
});

void test("a view says that its timer has fired until the next play", async () => {
  const game = await client.createGame();
  const view = await game.play([], { timer: 0.01 });
  await eventually(async () => (await game.get()).timerFired);
  await game.play([], { note: "ada folds" });

  const events = await collect(game.events());
  const flags = events.slice(Number(view.lastEvent)).map((event) => {
    applyEvent(view, event, { created: events[0] });
    return view.timerFired;
  });
  assert.deepEqual(flags, [true, false]);
});

void test("hands are ranked, and an unseen card is refused", async () => {
  const board = "Ah 7h 2s 9c Td";
  const { hands } = await client.rankHands(["As Kd", ["7c", { code: "7D" }]], { board });
  assert.deepEqual(
    hands.map(({ place, text }) => `${place} ${text}`),
    ["2 pair of aces", "1 three of a kind, sevens"],
  );
  const omaha = await client.rankHands(["Kh 3c 3d 3s"], { board, game: "omaha" });
  assert.equal(omaha.hands[0].text, "pair of threes");
  const unseen = client.rankHands([["As", "Kd", "Qd", "Jd", "9d", { code: "" }]]);
  await assert.rejects(unseen, { reason: "INVALID_CARD" });
  await assert.rejects(client.rankHands([], { game: "razz" as never }), /"holdem" or "omaha"/);
});

void test("a card is made from a value and a suit", async () => {
  const forms = [[], ["T", "hearts"], ["10h"], ["X", "hearts"], [""]];
  const cards = await Promise.all(forms.map(([card, suit]) => client.makeCard(card, suit)));
  assert.deepEqual(
    cards.map(({ code }) => code),
    ["AS", "TH", "TH", "", ""],
  );
});

void test("a lobby is listed by its keys' prefix, over several pages", async () => {
  const keys = Array.from({ length: 60 }, (_, number) => `holdem/${100 + number}`);
  await Promise.all([...keys, "omaha/1"].map((key) => client.createGame({ key })));
  await Promise.all(["high/1", "low/1"].map((key) => client.createTable("vegas", { key })));

  const listed = await collect(client.listGames({ keyPrefix: "holdem/" }));
  const tables = await collect(client.listTables({ keyPrefix: "low/" }));
  assert.deepEqual(
    [...listed, ...tables].map(({ key }) => key),
    [...keys, "low/1"],
  );
});

void test("the feed resumes through a crash with no gap and no repeat", async () => {
  const game = await client.createGame();
  const [notes, retries] = [[] as unknown[], [] as string[]];
  await game.play([], { note: "1" });
  const onRetry = (_: unknown, cursor: string) => retries.push(cursor);
  const options = { gameId: game.id, kinds: ["play_ended"], onRetry };
  for await (const { gameEvent } of client.feed(options)) {
    if (gameEvent?.kind.case === "playEnded") notes.push(gameEvent.kind.value.note);
    if (notes.length === 3) break;
    await server.kill();
    await server.restart();
    await game.play([], { note: `${notes.length + 1}` });
  }
  assert.deepEqual(notes, ["1", "2", "3"]);
  assert(retries.length >= 2 && retries.every(Boolean));
});
