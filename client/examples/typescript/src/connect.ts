import { readFileSync } from "node:fs";
import { type Client, createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { retry } from "./errors.js";
import { BlackjackService } from "./gen/croupier/v1/blackjack_service_pb.js";

export type Blackjack = Client<typeof BlackjackService>;

/** Uses TLS if CROUPIER_CA_FILE is set, and sends any key in CROUPIER_API_KEY. */
export function connect(address: string): Blackjack {
  const { CROUPIER_API_KEY: key, CROUPIER_CA_FILE: caFile } = process.env;
  const authorize: Interceptor = (next) => (request) => {
    if (key) request.header.set("authorization", `Bearer ${key}`);
    return next(request);
  };
  const transport = createGrpcTransport({
    baseUrl: `${caFile ? "https" : "http"}://${address}`,
    nodeOptions: caFile ? { ca: readFileSync(caFile) } : {},
    interceptors: [authorize, retry],
  });
  return createClient(BlackjackService, transport);
}
