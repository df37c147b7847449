import type { Event } from "./gen/croupier/v1/event_pb.js";
import { Action } from "./gen/croupier/v1/rules_pb.js";
import { Outcome } from "./gen/croupier/v1/table_pb.js";

export function narrate({ number, kind: { case: kind, value } }: Event): void {
  const say = (words: string) => console.log(`${String(number).padStart(4)}  ${words}`);

  switch (kind) {
    case "betPlaced":
      return say(`${value.playerId} bets ${value.amount}`);
    case "cardDealt":
      return say(`${value.playerId || "dealer"} gets ${value.card?.code ?? "a hole card"}`);
    case "actionTaken":
      return say(`${value.playerId} chooses ${Action[value.action]}`);
    case "holeCardRevealed":
      return say(`dealer shows ${value.card?.code}`);
    case "handSettled":
      return say(`${Outcome[value.outcome]} leaves ${value.playerId} with ${value.chips}`);
    case "tableDeleted":
      return say("the table closes");
  }
}
