import { CroupierError, type Report, v1, VerificationError } from "croupier-client";

export function narrate({ number, kind: { case: kind, value } }: v1.Event): void {
  const say = (words: string) => console.log(`${String(number).padStart(4)}  ${words}`);

  switch (kind) {
    case "betPlaced":
      return say(`${value.playerId} bets ${value.amount}`);
    case "cardDealt":
      return say(`${value.playerId || "dealer"} gets ${value.card?.code ?? "a hole card"}`);
    case "actionTaken":
      return say(`${value.playerId} chooses ${v1.Action[value.action]}`);
    case "holeCardRevealed":
      return say(`dealer shows ${value.card?.code}`);
    case "handSettled":
      return say(`${v1.Outcome[value.outcome]} leaves ${value.playerId} with ${value.chips}`);
    case "tableDeleted":
      return say("the table closes");
  }
}

export function describe(report: Report, noun: "Shoe" | "Deal"): string {
  const facts = [
    `${report.cardsSeen} cards ${noun === "Shoe" ? "dealt" : `seen, of ${report.pack}`}`,
    report.seeds.length === 0 && "no player seeds",
    report.stacked && "stacked",
    report.callerSeeded && "caller seeded",
  ];
  const unverified = noun === "Shoe" ? "not yet revealed" : "not verified";
  const verdict = report.verified ? "verified" : unverified;
  return `${noun} ${report.number} is ${verdict}: ${facts.filter(Boolean).join(", ")}`;
}

export function fail(error: unknown): never {
  const isCall = error instanceof CroupierError && !(error instanceof VerificationError);
  const message = error instanceof Error ? error.message : String(error);
  console.error(isCall ? `${error.reason}: ${message}` : message);
  process.exit(1);
}
