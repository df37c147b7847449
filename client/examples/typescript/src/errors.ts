import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError, type Interceptor } from "@connectrpc/connect";
import { ErrorInfoSchema } from "./gen/google/rpc/error_details_pb.js";

/** Why the server refused a call, such as "TABLE_FULL". Undefined for any other error. */
export function reason(error: unknown): string | undefined {
  const details = ConnectError.from(error).findDetails(ErrorInfoSchema);
  return details.find((info) => info.domain === "croupier")?.reason;
}

// Connect reports a broken connection with one of these codes, where gRPC would say UNAVAILABLE.
const BROKEN_CONNECTION = [Code.Canceled, Code.Aborted, Code.Internal];

export function isUnavailable(error: unknown): boolean {
  const { code } = ConnectError.from(error);
  return code === Code.Unavailable || (BROKEN_CONNECTION.includes(code) && !reason(error));
}

/**
 * Sends a call again while the server is unavailable, for about three seconds. The first try may
 * have been carried out, so this is safe only because every change has a request id.
 */
export const retry: Interceptor = (next) => async (request) => {
  for (let delay = 100; ; delay *= 2) {
    try {
      return await next(request);
    } catch (error) {
      if (request.stream || !isUnavailable(error) || delay > 2000) throw error;
      await sleep(delay, undefined, { signal: request.signal });
    }
  }
};
