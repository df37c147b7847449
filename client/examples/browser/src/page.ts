// The player's part. Cards, seeds and proofs go straight between this page and Croupier.

import { Client } from "croupier-client";
import { element, showCheck, showSeats, showStatus, showView } from "./render.js";
import { type Admission, nextStage, PLAYERS, type Stage } from "./table.js";

async function play(player: string): Promise<void> {
  const post = async (path: string) => {
    const response = await fetch(path, { method: "POST", headers: { "x-player": player } });
    if (!response.ok) throw new Error(await response.text());
    return response;
  };
  const admit = async () => (await (await post("/token")).json()) as Admission;

  let next: Stage = "preflop";
  element("#advance").onclick = () => post(`/advance/${next}`).catch(showError);
  element("#fold").onclick = () => post("/fold").catch(showError);

  // A real page has the public key built in, so that every player checks against the same one.
  const { url, gameId, publicKey, token } = await admit();
  const client = new Client(url, { apiKey: token, getToken: async () => (await admit()).token });
  await client.game(gameId).playSealed(player, {
    publicKey,
    onView(view) {
      next = nextStage(view);
      showView(view, player);
    },
    onDeal: showCheck,
    onRetry(error) {
      if (error.reason !== "TOKEN_EXPIRED") showStatus("Reconnecting…");
    },
    onResume: () => showStatus(""),
  });
  throw new Error("The table has closed.");
}

function showError(error: unknown): void {
  showStatus(error instanceof Error ? error.message : String(error));
}

const player = PLAYERS.find((name) => name === new URLSearchParams(location.search).get("player"));
if (!player) showSeats();
else {
  await play(player).catch(showError);
  element("#table").hidden = true; // Nothing checks its cards any longer.
}
