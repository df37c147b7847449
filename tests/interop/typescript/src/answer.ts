// Gives the SDK's answers to the cases that test_typescript_agreement.py has written to a file.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { create, type DescMessage, fromBinary, toJson } from "@bufbuild/protobuf";
import { applyEvent, v1, VerificationError, verify, verifyProof } from "croupier-client";

const read = <D extends DescMessage>(schema: D, base64: string) =>
  fromBinary(schema, Buffer.from(base64, "base64"));

interface ProofCase {
  signed: string;
  publicKey: string;
  isGame: boolean;
  seen: string[];
  seed: string | null;
}

async function judgeProof({ signed, publicKey, isGame, seen, seed }: ProofCase) {
  const events = seen.map((event) => read(isGame ? v1.GameEventSchema : v1.EventSchema, event));
  try {
    const options = { publicKey, seen: events, seed: seed ?? undefined };
    const { verified, caveats } = await verifyProof(read(v1.SignedProofSchema, signed), options);
    return [verified ? "verified" : "unverified", caveats];
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    return ["false", [error.message]];
  }
}

async function judgeHistory(events: string[]) {
  const reports = await verify(events.map((event) => read(v1.GameEventSchema, event)));
  return reports.map(({ verified }) => verified);
}

/** Compares the server's views with one kept from the events, and returns how many matched. */
function compareViews(input: { viewer: string; events: string[]; views: string[] }) {
  const events = input.events.map((event) => read(v1.GameEventSchema, event));
  const views = input.views.map((view) => read(v1.GameSchema, view));
  const kept = create(v1.GameSchema, { id: views[0]?.id, createTime: views[0]?.createTime });
  let matched = 0;
  for (const event of events) {
    applyEvent(kept, event, { created: events[0], viewer: input.viewer });
    for (const view of views.filter(({ lastEvent }) => lastEvent === event.number)) {
      assert.deepEqual(toJson(v1.GameSchema, kept), toJson(v1.GameSchema, view));
      matched++;
    }
  }
  return matched;
}

const [question, path] = process.argv.slice(2);
const answer = { proofs: judgeProof, histories: judgeHistory, views: compareViews }[question];
assert(answer);
const answers = [];
for (const input of JSON.parse(readFileSync(path, "utf8")) as never[]) {
  answers.push(await answer(input));
}
console.log(JSON.stringify(answers));
