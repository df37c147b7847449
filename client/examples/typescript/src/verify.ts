// Verifies a history that `croupier verify --save` wrote, with no server.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fromJson, type JsonValue } from "@bufbuild/protobuf";
import { EventSchema } from "./gen/croupier/v1/event_pb.js";
import { describe, verify } from "./verifier.js";

interface HistoryFile {
  version: number;
  lastEvent: number | string;
  events: JsonValue[];
}

try {
  const [path, commitment, seed] = process.argv.slice(2);
  assert(path, "usage: verify.js FILE [COMMITMENT [SEED]]");
  const file: HistoryFile = JSON.parse(readFileSync(path, "utf8"));
  assert(file.version === 1, `${path} is not a history of version 1`);

  const events = file.events.map((json) =>
    fromJson(EventSchema, json, { ignoreUnknownFields: true }),
  );
  const saved = commitment === undefined ? [] : [{ commitment, seed }];
  for (const shoe of verify(events, BigInt(file.lastEvent), saved)) console.log(describe(shoe));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
