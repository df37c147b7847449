// Checks a table's history, by "Writing a verifier" in docs/reference/fairness.md.

import { isDeepStrictEqual } from "node:util";
import type { Card } from "./gen/croupier/v1/card_pb.js";
import type {
  CardDealt,
  Event,
  SeedAdded,
  ShoeCommitted,
  ShoeRevealed,
  ShoeStarted,
} from "./gen/croupier/v1/event_pb.js";
import { RANKS, rebuild, sha256, SUITS } from "./shuffle.js";

/** A commitment that you saved, and the seed that you then added to its shoe. */
export interface Saved {
  commitment: string;
  seed?: string;
}

/** A card that left a shoe. A hole card has no code until it is shown. */
interface Dealt {
  code?: string;
}

export interface Shoe {
  number: bigint;
  commitment: string;
  stacked: boolean;
  callerSeeded: boolean;
  seeds: string[];
  onTable: Dealt[];
  dealt: Dealt[];
  /** False until the shoe's secret is revealed. */
  verified: boolean;
}

/** Returns every shoe of a table, or throws if its history is false. */
export function verify(events: Event[], lastEvent: bigint, saved: Saved[] = []): Shoe[] {
  const replay = new Replay();
  for (const [index, event] of events.entries()) {
    try {
      check(event.number === BigInt(index + 1), `event ${index + 1} should be here`);
      replay.apply(event);
    } catch (cause) {
      throw new Error(`event ${event.number}: ${(cause as Error).message}`, { cause });
    }
  }
  check(events.length >= lastEvent, `the history stops before event ${lastEvent}`);
  for (const { commitment, seed } of saved) {
    const shoe = replay.shoes.find((shoe) => shoe.commitment === commitment);
    check(shoe, `no shoe has the commitment ${commitment}`);
    check(seed === undefined || shoe.seeds.includes(seed), `shoe ${shoe.number} lacks your seed`);
  }
  return replay.shoes;
}

export function describe(shoe: Shoe): string {
  const facts = [
    `${shoe.dealt.length} cards dealt`,
    shoe.seeds.length === 0 && "no player seeds",
    shoe.stacked && "stacked",
    shoe.callerSeeded && "caller seeded",
  ];
  const verdict = shoe.verified ? "verified" : "not yet revealed";
  return `Shoe ${shoe.number} is ${verdict}: ${facts.filter(Boolean).join(", ")}`;
}

class Replay {
  readonly shoes: Shoe[] = [];
  private decks = 0;
  /** The shoe that is committed and takes seeds. */
  private waiting?: Shoe;
  /** The shoe that started most recently. */
  private current?: Shoe;
  /** The cards on the table. Undefined between rounds. */
  private round?: Dealt[];

  apply({ number, kind: { case: kind, value } }: Event): void {
    check((kind === "tableCreated") === (number === 1n), "a table is created first, and once");
    switch (kind) {
      case "tableCreated":
        this.decks = value.rules?.decks ?? 0;
        return check(this.decks >= 1 && this.decks <= 8, "a shoe has 1 to 8 decks");
      case "shoeCommitted":
        return this.commit(value);
      case "seedAdded":
        return this.addSeed(value);
      case "shoeStarted":
        return this.start(value);
      case "roundStarted":
        return this.startRound();
      case "cardDealt":
        return this.deal(value);
      case "holeCardRevealed":
        return this.showHoleCard(value.card);
      case "roundEnded":
        return this.endRound();
      case "shoeRevealed":
        return this.reveal(value);
    }
  }

  private commit({ shoeNumber: number, commitment, stacked, callerSeeded }: ShoeCommitted): void {
    check(number === BigInt(this.shoes.length + 1), "the shoe is committed out of order");
    check(!this.waiting, "the shoe before has not started");
    const unused = { seeds: [], onTable: [], dealt: [], verified: false };
    this.waiting = { number, commitment, stacked, callerSeeded, ...unused };
    this.shoes.push(this.waiting);
  }

  private addSeed({ shoeNumber, seed }: SeedAdded): void {
    this.waitingShoe(shoeNumber).seeds.push(seed);
  }

  private start({ shoeNumber, commitment, seeds, size }: ShoeStarted): void {
    const shoe = this.waitingShoe(shoeNumber);
    check(commitment === shoe.commitment, "the commitment has changed");
    check(isDeepStrictEqual(seeds, shoe.seeds), "the seeds are not those that were added");
    if (this.current && !this.current.verified) {
      const empty = this.current.dealt.length === this.sizeOf(this.current);
      check(empty, "the shoe before is neither empty nor revealed");
    }
    shoe.onTable = [...(this.round ?? [])];
    check(size === this.sizeOf(shoe), `the shoe should have ${this.sizeOf(shoe)} cards`);
    this.current = shoe;
    this.waiting = undefined;
  }

  private startRound(): void {
    check(!this.round, "the round before has not ended");
    const replaced = this.shoes.filter((shoe) => shoe !== this.current && shoe !== this.waiting);
    check(replaced.every((shoe) => shoe.verified), "a replaced shoe has not been revealed");
    this.round = [];
  }

  private deal({ card, faceDown }: CardDealt): void {
    check(this.round, "a card is dealt between rounds");
    check(this.current && !this.current.verified, "no shoe is in use");
    check(!(faceDown && card), "a face-down card is shown");
    const dealt = faceDown ? {} : { code: codeOf(card) };
    this.round.push(dealt);
    this.current.dealt.push(dealt);
  }

  private showHoleCard(card: Card | undefined): void {
    const hole = this.round?.find((dealt) => !dealt.code);
    check(hole, "no card is face down");
    hole.code = codeOf(card);
  }

  private endRound(): void {
    check(this.round, "no round has started");
    check(this.round.every((dealt) => dealt.code), "the hole card was never shown");
    this.round = undefined;
  }

  private reveal({ shoeNumber, secret: hex, stack, dealt }: ShoeRevealed): void {
    const shoe = this.shoes.find((shoe) => shoe.number === shoeNumber);
    check(shoe && !shoe.verified, `shoe ${shoeNumber} has no secret to reveal`);
    check(!this.round, "a secret is revealed during a round");
    check(/^[0-9a-f]{64}$/i.test(hex), "the secret is not 32 bytes of hex");
    const secret = Buffer.from(hex, "hex");
    check(sha256(secret).toString("hex") === shoe.commitment, "the secret has another hash");
    check(shoe.stacked || stack.length === 0, "the shoe was not committed as stacked");
    check(dealt === shoe.dealt.length, `the shoe dealt ${shoe.dealt.length} cards, not ${dealt}`);

    const order = rebuild({
      secret,
      seeds: shoe.seeds,
      decks: this.decks,
      stack: stack.map(codeOf),
      onTable: shoe.onTable.flatMap(({ code }) => code ?? []),
    });
    for (const [i, { code }] of shoe.dealt.entries()) {
      check(code === order[i], `card ${i + 1} was ${code}, but the shoe held ${order[i]}`);
    }
    shoe.verified = true;
  }

  private waitingShoe(number: bigint): Shoe {
    const shoe = this.waiting;
    check(shoe?.number === number && !shoe.verified, `shoe ${number} is not the one waiting`);
    return shoe;
  }

  private sizeOf(shoe: Shoe): number {
    return 52 * this.decks - shoe.onTable.length;
  }
}

/** A client may show a card's rank and suit in place of its code, so they must agree. */
function codeOf(card: Card | undefined): string {
  check(card, "the card is missing");
  const code = `${RANKS[card.rank - 1]}${SUITS[card.suit - 1]}`;
  check(card.code === code, `${card.code} has the rank and suit of ${code}`);
  return code;
}

function check(condition: unknown, complaint: string): asserts condition {
  if (!condition) throw new Error(complaint);
}
