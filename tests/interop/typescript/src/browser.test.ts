// The browser example and the SDK, in Chromium at a phone's size.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test, type TestContext } from "node:test";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import * as sdk from "croupier-client";
import type { Page } from "playwright-core";
import {
  allVerify,
  Example,
  ownCards,
  press,
  shows,
  STREETS,
  verdict,
  verifySaved,
} from "./browsers.js";
import { eventually } from "./harness.js";

const { v1 } = sdk;

declare global {
  /** The SDK, once its bundle has been run in a page. */
  const croupier: typeof sdk;
  /** Every reply that a page has fetched, as far as it has come. */
  const received: { method: string; bytes: number[] }[];
}

const example = await Example.start();
const { server, origin } = example;

/** Runs in a page, and fills `received`. */
function recordReplies(): void {
  const plainFetch = fetch;
  const recordingFetch: typeof fetch = async (url, init) => {
    const response = await plainFetch(url, init);
    const reply = { method: response.url.split("/").at(-1) ?? "", bytes: [] as number[] };
    if (response.ok) received.push(reply);
    const record = new WritableStream<Uint8Array>({
      write: (part) => void reply.bytes.push(...part),
    });
    response
      .clone()
      .body?.pipeTo(record)
      .catch(() => undefined);
    return response;
  };
  Object.assign(window, { received: [], fetch: recordingFetch });
}

async function openWithSdk(t: TestContext): Promise<Page> {
  const page = await example.open(t, "");
  const bundle = readFileSync(new URL("sdk.js", import.meta.url), "utf8");
  await page.addScriptTag({ content: bundle });
  return page;
}

/** Every card that any reply to this page has named or opened, apart from the list of the pack. */
async function cardsReceived(page: Page): Promise<Set<string>> {
  const found = new Set<string>();
  const search = (value: unknown): void => {
    if (typeof value !== "object" || value === null || value instanceof Uint8Array) return;
    const { $typeName, code } = value as { $typeName?: string; code: string };
    if ($typeName === "croupier.v1.GameCard" && code) found.add(code);
    if ($typeName === "croupier.v1.SignedProof") {
      const proof = sdk.readProof(value as sdk.v1.SignedProof);
      const pack = (proof.gameEvents[0].kind.value as sdk.v1.GameCreated).cards;
      for (const { card } of proof.openings) found.add(pack[card].code);
      search(proof);
    }
    if ($typeName !== "croupier.v1.GameCreated") Object.values(value).forEach(search);
  };
  const methods = [...v1.GameService.methods, ...v1.ProofService.methods];
  for (const reply of await page.evaluate(() => received)) {
    const method = methods.find(({ name }) => name === reply.method);
    let bytes = Buffer.from(reply.bytes);
    if (!method) assert(reply.method === "token" || bytes.length === 0, reply.method);
    else if (method.methodKind === "unary") search(fromBinary(method.output, bytes));
    else {
      for (let end; bytes.length > 0 && bytes[0] === 0; bytes = bytes.subarray(end)) {
        end = 5 + bytes.readUInt32BE(1);
        search(fromBinary(method.output, bytes.subarray(5, end)));
      }
    }
  }
  return found;
}

void test("three players see who won and verify, and no page gets a folded card", async (t) => {
  await example.serve(t);
  const [ada, bob, cy] = await example.seat(t, ["Ada", "Bob", "Cy"], recordReplies);
  await press(ada, "Deal");
  const folded = await ownCards(cy);
  await press(cy, "Fold");
  await bob.getByText("Cy · folded").waitFor();
  await press(bob, ...STREETS);
  const result = await eventually(() => cy.locator("#result").innerText());
  const house = new sdk.Client(server.url);
  const { piles } = await (await house.findGame("holdem/example")).get();
  const [board, ...shown] = ["board", "Ada", "Bob"].map(
    (name) => piles.find((pile) => pile.name === name)?.cards ?? [],
  );
  const [adasHand, bobsHand] = (await house.rankHands(shown, { board })).hands;
  const tie = `Ada and Bob split the pot: ${adasHand.text}`;
  const wins = [`Bob wins: ${bobsHand.text}`, tie, `Ada wins: ${adasHand.text}`];
  assert.equal(result, wins[1 + bobsHand.place - adasHand.place]);
  await press(bob, "End the hand");

  await allVerify([ada, bob, cy], 1);
  const key = Buffer.from(await house.publicKey()).toString("hex");
  for (const text of ["The house could not choose your cards.", key, "52 cards: 1 standard pack"]) {
    await shows(ada, text);
  }
  const [adas, bobs, cys] = await Promise.all([ada, bob, cy].map(cardsReceived));
  assert.deepEqual([adas.size, bobs.size, cys.size], [9, 9, 11]);
  for (const code of folded) assert(cys.has(code) && !adas.has(code) && !bobs.has(code));
  assert(await ada.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

void test("a page survives a crash of the server and the expiry of its token", async (t) => {
  await example.serve(t, { TOKEN_SECONDS: "2" });
  const [ada, bob] = await example.seat(t, ["Ada", "Bob"], recordReplies);
  const tokens = () => ada.evaluate(() => received.filter((one) => one.method === "token").length);
  await press(ada, "Deal");
  const cards = await ownCards(ada);
  await eventually(async () => (await tokens()) > 1);
  await server.kill();
  await ada.getByText("Reconnecting…").waitFor();
  await server.restart();
  await press(ada, ...STREETS);

  assert.deepEqual(await ownCards(ada), cards);
  await press(ada, "End the hand");
  await allVerify([ada, bob], 1);
  assert.equal(await ada.locator("#status").innerText(), "");
});

void test("a page whose proof is tampered with says so, and its evidence is false", async (t) => {
  await example.serve(t);
  const [ada, bob] = await example.seat(t, ["Ada", "Bob"]);
  await ada.route("**/GetDealProof", async (route) => {
    const response = await route.fetch();
    const reply = fromBinary(v1.GetDealProofResponseSchema, await response.body());
    assert(reply.signedProof);
    const proof = sdk.readProof(reply.signedProof);
    if (proof.openings.length > 0) proof.openings[0].card ^= 1;
    reply.signedProof.proof = toBinary(v1.ProofSchema, proof);
    const body = Buffer.from(toBinary(v1.GetDealProofResponseSchema, reply));
    const headers = { "content-type": "application/proto", "access-control-allow-origin": origin };
    await route.fulfill({ headers, body });
  });
  await press(ada, "Deal", ...STREETS, "End the hand");

  assert.match((await verdict(ada, 1))[1], /✗ False.*The proof .* has been changed/);
  assert.equal(await verifySaved(ada, 1), "false");
  await allVerify([bob], 1);
});

void test("a page keeps its seed back from a plan that is not hold'em, and says so", async (t) => {
  await example.serve(t);
  const [ada] = await example.seat(t, ["Ada"]);
  const game = await new sdk.Client(server.url).findGame("holdem/example");
  await game.play(sdk.steps.closeSeeds({ plan: ["Ada", "Bob", "Bob", "Bob", "board"] }));

  await shows(ada, "The house's plan is not hold'em");
  assert.deepEqual((await game.get()).nextDeal?.seeds, []);
});

void test("a token that can play plays blackjack from a page, and can't add chips", async (t) => {
  await example.serve(t);
  const house = new sdk.Client(server.url);
  const table = await house.createTable("vegas", { players: { ada: 100 }, stack: "T 7 9 T" });
  const apiKey = await house.createToken(table, "ada", { canPlay: true });
  const page = await openWithSdk(t);

  const refusal = await page.evaluate(
    async ({ url, apiKey, id }) => {
      const seat = new croupier.Client(url, { apiKey }).table(id).seat("ada");
      await seat.bet(10);
      await seat.act("stand");
      return seat.addChips(1000).then(String, (error: sdk.CroupierError) => error.reason);
    },
    { url: server.url, apiKey, id: table.id },
  );

  assert.equal(refusal, "TOKEN_NOT_ALLOWED");
  assert.equal((await table.seat("ada").get()).chips, 110n);
});

void test("a page may send the usual tracing headers as metadata", async (t) => {
  await example.serve(t);
  const house = new sdk.Client(server.url);
  const game = await house.createGame();
  const page = await openWithSdk(t);
  const metadata = { tracestate: "a=1", baggage: "b=2", "x-request-id": "c" };

  const id = await page.evaluate(
    async ({ url, apiKey, id, metadata }) =>
      (await new croupier.Client(url, { apiKey }).game(id).get({ metadata })).id,
    { url: server.url, apiKey: await house.createToken(game, "ada"), id: game.id, metadata },
  );

  assert.equal(id, game.id);
});

const OLD_BROWSERS = {
  Ed25519: `crypto.subtle.importKey = () => Promise.reject(new DOMException("", "NotSupportedError"))`,
  WebCrypto: `Object.defineProperty(crypto, "subtle", { value: undefined })`,
};

for (const [feature, script] of Object.entries(OLD_BROWSERS)) {
  void test(`a browser with no ${feature} is told so before it pledges`, async (t) => {
    await example.serve(t);
    const page = await example.open(t, "", recordReplies);
    await page.addInitScript(script);
    await page.goto(`${origin}/?player=Ada`);

    await page.getByText(/Ed25519.*Chrome 137/).waitFor({ timeout: 10_000 });
    assert(await page.evaluate(() => received.every(({ method }) => method !== "PledgeSeed")));
  });
}
