// The back end serves the page, mints tokens and makes the plays. It never asks for a hidden card.

import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import { Client, CroupierError } from "croupier-client";
import { advance, createGame, fold } from "./dealer.js";
import { type Admission, PLAYERS } from "./table.js";

const {
  CROUPIER_URL: url = "http://127.0.0.1:8001",
  CROUPIER_API_KEY: apiKey,
  PORT: port = "8000",
  TOKEN_SECONDS: ttl = "600",
} = process.env;

const FILES = new Map([
  ["/", ["../public/index.html", "text/html; charset=utf-8"]],
  ["/style.css", ["../public/style.css", "text/css"]],
  ["/bundle.js", ["bundle.js", "text/javascript"]],
]);

const client = new Client(url, { apiKey });
const game = await createGame(client);
const publicKey = Buffer.from(await client.publicKey()).toString("hex");

/** This believes whatever the page says, so anyone can be anyone. Put your own login here. */
function authenticate(request: IncomingMessage): string | undefined {
  return PLAYERS.find((player) => player === request.headers["x-player"]);
}

async function answer(request: IncomingMessage): Promise<[number, string, (string | Buffer)?]> {
  const [path] = (request.url ?? "").split("?");
  const [file, type] = FILES.get(path) ?? [];
  if (file) return [200, type, await readFile(new URL(file, import.meta.url))];
  if (request.method !== "POST") return [404, "text/plain"];

  const player = authenticate(request);
  if (!player) return [401, "text/plain", "There is no such player."];
  if (path === "/token") {
    const token = await client.createToken(game, player, { ttl: Number(ttl) });
    const admission: Admission = { url, gameId: game.id, publicKey, token };
    return [200, "application/json", JSON.stringify(admission)];
  }
  if (path === "/fold") await fold(game, player);
  else if (path.startsWith("/advance/")) await advance(game, path.slice("/advance/".length));
  else return [404, "text/plain"];
  return [204, "text/plain"];
}

function explain(error: unknown): [number, string, string] {
  if (error instanceof CroupierError && error.reason === "STALE_VERSION") {
    return [409, "text/plain", "Another player moved first."];
  }
  console.error(error);
  return [502, "text/plain", "The dealer cannot be reached."];
}

createServer((request, response) => {
  void answer(request)
    .catch(explain)
    .then(([status, type, body]) => {
      response.writeHead(status, { "content-type": type, "cache-control": "no-store" }).end(body);
    });
}).listen(Number(port), "127.0.0.1", () => {
  console.error(`Open http://127.0.0.1:${port} in a tab for each player. Ctrl-C stops it.`);
});
