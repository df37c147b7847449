// The back end serves the page, mints tokens and makes the plays. It reads hands only to rank them.

import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import { Client } from "croupier-client";
import { Dealer, Refusal } from "./dealer.js";
import { type Admission, PLAYERS, type Stage } from "./table.js";

const {
  CROUPIER_URL: ownUrl = "http://127.0.0.1:8001",
  // Pages may reach Croupier by another address, such as a proxy's.
  CROUPIER_PUBLIC_URL: url = ownUrl,
  CROUPIER_API_KEY: apiKey,
  PORT: port = "8000",
  TOKEN_SECONDS: ttl = "600",
  REVEAL_SECONDS: reveal = "10",
  STALL_SECONDS: stall = "60",
} = process.env;

const FILES = new Map([
  ["/", ["../public/index.html", "text/html; charset=utf-8"]],
  ["/style.css", ["../public/style.css", "text/css"]],
  ["/bundle.js", ["bundle.js", "text/javascript"]],
]);

const client = new Client(ownUrl, { apiKey });
const dealer = new Dealer(client, { revealSeconds: Number(reveal), stallSeconds: Number(stall) });

/** This believes whatever the page says, so anyone can be anyone. Put your own login here. */
function authenticate(request: IncomingMessage): string | undefined {
  return PLAYERS.find((player) => player === request.headers["x-player"]);
}

async function answer(request: IncomingMessage): Promise<[number, string, (string | Buffer)?]> {
  const [path, query] = (request.url ?? "").split("?");
  const [file, type] = FILES.get(path) ?? [];
  if (file) return [200, type, await readFile(new URL(file, import.meta.url))];
  if (request.method !== "POST") return [404, "text/plain"];

  const player = authenticate(request);
  if (!player) return [401, "text/plain", "There is no such player."];
  if (path === "/token") {
    const game = await dealer.game();
    const publicKeys = (await client.publicKeys()).map((key) => Buffer.from(key).toString("hex"));
    const token = await client.createToken(game, player, { ttl: Number(ttl) });
    const admission: Admission = { url, gameId: game.id, publicKeys, token };
    return [200, "application/json", JSON.stringify(admission)];
  }
  const move = new URLSearchParams(query);
  const [hand, stage] = [Number(move.get("hand")), move.get("stage") as Stage];
  if (!Number.isInteger(hand) || hand < 1) return [400, "text/plain", "Name the hand."];
  if (path === "/fold") await dealer.fold(player, hand);
  else if (path === "/advance") await dealer.advance(player, { hand, stage });
  else return [404, "text/plain"];
  return [204, "text/plain"];
}

function explain(error: unknown): [number, string, string] {
  if (error instanceof Refusal) return [409, "text/plain", error.message];
  console.error(String(error));
  return [502, "text/plain", "The dealer cannot be reached."];
}

createServer((request, response) => {
  // To a browser this is another origin, which Croupier would turn away.
  if (request.headers.host === `localhost:${port}`) {
    response.writeHead(307, { location: `http://127.0.0.1:${port}${request.url}` }).end();
    return;
  }
  void answer(request)
    .catch(explain)
    .then(([status, type, body]) => {
      response.writeHead(status, { "content-type": type, "cache-control": "no-store" }).end(body);
    });
}).listen(Number(port), "127.0.0.1", () => {
  console.error(`Open http://127.0.0.1:${port} in a tab for each player. Ctrl-C stops it.`);
});
