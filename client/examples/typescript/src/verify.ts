// Verifies a history that `croupier verify --save` wrote, with no server.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fromJson, type JsonValue } from "@bufbuild/protobuf";
import { v1, verify } from "croupier-client";
import { describe, fail } from "./narrate.js";

interface HistoryFile {
  /** 1 for a table, or 2 for a game. */
  version: number;
  lastEvent: number | string;
  events: JsonValue[];
}

/** Reads UTF-8, or the UTF-16 that Windows PowerShell writes, without any byte order mark. */
function readText(path: string): string {
  const bytes = readFileSync(path);
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
}

try {
  const [path, ...saved] = process.argv.slice(2);
  assert(path, "usage: verify.js FILE [COMMITMENT [SEED]]");
  const { version, lastEvent, events } = JSON.parse(readText(path)) as HistoryFile;
  assert(version === 1 || version === 2, `${path} is not a history of version 1 or 2`);

  const schema = version === 1 ? v1.EventSchema : v1.GameEventSchema;
  const reports = await verify(
    events.map((json) => fromJson(schema, json, { ignoreUnknownFields: true })),
    { commitments: saved.slice(0, 1), seeds: saved.slice(1, 2), lastEvent: BigInt(lastEvent) },
  );
  for (const report of reports) console.log(describe(report, version === 1 ? "Shoe" : "Deal"));
} catch (error) {
  fail(error);
}
