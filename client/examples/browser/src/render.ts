// Draws the table.

import type { v1 } from "croupier-client";
import { element, make, say } from "./dom.js";
import { cardsOf, mayFold, nextMove, planned, PLAYERS, pledged, unrevealed } from "./table.js";

const SUITS: Record<string, string> = { C: "♣", D: "♦", H: "♥", S: "♠" };
const BUTTONS = {
  preflop: "Deal",
  flop: "Deal the flop",
  turn: "Deal the turn",
  river: "Deal the river",
  showdown: "Show down",
  "": "End the hand",
};
// The button rests this long when its meaning changes, or a double tap would make two moves.
const REST_MS = 400;
let rest: ReturnType<typeof setTimeout> | undefined;

export function showSeats(): void {
  const link = (name: string) =>
    Object.assign(make("a", "button", name), { href: `?player=${name}`, target: "_blank" });
  element("#seats .row").append(...PLAYERS.map(link));
  element("#seats").hidden = false;
}

export function showView(view: v1.Game, player: string): void {
  const hand = (name: string, label: string) => {
    const caption = [label, standing(view, name)].filter(Boolean).join(" · ");
    return make("figure", "", row(cardsOf(view, name), 2), make("figcaption", "", caption));
  };
  const others = PLAYERS.filter((name) => name !== player);
  element("#others").replaceChildren(...others.map((name) => hand(name, name)));
  element("#board").replaceChildren(row(cardsOf(view, "board"), 5));
  element("#own").replaceChildren(hand(player, `${player} (you)`));

  say("#stage", view.deal ? `Hand ${view.deal.number} · ${view.note}` : "Between hands");
  say("#result", view.notes.find(({ name }) => name === "result")?.text ?? "");
  const awaited = view.nextDeal?.seedsClosed ? unrevealed(view.nextDeal).join(", ") : "";
  const ready = pledged(view.nextDeal).join(", ") || "nobody";
  say("#pledges", awaited ? `Waiting for seeds: ${awaited}` : `Ready for the next hand: ${ready}`);
  showButtons(view, player);
  element("#table").hidden = element("#fairness").hidden = false;
}

function showButtons(view: v1.Game, player: string): void {
  element<HTMLButtonElement>("#fold").disabled = !mayFold(view, player);
  const move = nextMove(view, player);
  const idle = view.deal ? "The others play on" : "Needs two players";
  const label = move ? BUTTONS[move.stage] : idle;
  const button = element<HTMLButtonElement>("#advance");
  if (button.textContent === label) return;
  button.textContent = label;
  button.disabled = true;
  clearTimeout(rest);
  if (move) rest = setTimeout(() => (button.disabled = false), REST_MS);
}

/** Why a player has no cards. */
function standing(view: v1.Game, name: string): string {
  if (cardsOf(view, name).length > 0) return "";
  if (!view.deal) return pledged(view.nextDeal).includes(name) ? "" : "sits out";
  const wasIn = planned(view.deal).includes(name) && !unrevealed(view.deal).includes(name);
  return wasIn ? "folded" : "sits out";
}

function row(cards: v1.GameCard[], places: number): HTMLElement {
  const gaps = Array.from({ length: places - cards.length }, () => make("span", "card gap"));
  return make("div", "row", ...cards.map(card), ...gaps);
}

function card({ code }: v1.GameCard): HTMLElement {
  if (!code) return make("span", "card back");
  const [rank, suit] = code;
  const face = [rank === "T" ? "10" : rank, make("i", "", SUITS[suit])];
  const shown = make("span", "DH".includes(suit) ? "card red" : "card", ...face);
  shown.dataset.code = code;
  return shown;
}
