import { readFileSync } from "node:fs";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { Client } from "croupier-client";

/** Connects to the gRPC port. Uses TLS if CROUPIER_CA_FILE is set, and any CROUPIER_API_KEY. */
export function connect(address: string): Client {
  const { CROUPIER_API_KEY: apiKey, CROUPIER_CA_FILE: caFile } = process.env;
  const transport = createGrpcTransport({
    baseUrl: `${caFile ? "https" : "http"}://${address}`,
    nodeOptions: caFile ? { ca: readFileSync(caFile) } : {},
  });
  return new Client(transport, { apiKey });
}
