// What the SDK throws.

import { Code, ConnectError } from "@connectrpc/connect";
import { ErrorInfoSchema } from "./gen/google/rpc/error_details_pb.js";
import type { ErrorReason } from "./v1.js";

/** A name from the contract's ErrorReason. A newer server may send others. */
export type Reason = keyof typeof ErrorReason | (string & {});

/** A call that failed. Its message names the cause and the way out. */
export class CroupierError extends Error {
  override name = "CroupierError";
  /** The id that a failed change was sent with. Send it again to learn whether it was made. */
  requestId = "";

  constructor(
    message: string,
    readonly code: Code,
    /** Such as "NOT_ENOUGH_CARDS", or the code's name if the failure did not come from Croupier. */
    readonly reason: Reason = Code[code].replace(/\B[A-Z]/g, "_$&").toUpperCase(),
  ) {
    super(message);
  }
}

/** A history or a proof is false. */
export class VerificationError extends CroupierError {
  override name = "VerificationError";

  constructor(message: string) {
    super(message, Code.DataLoss);
  }
}

// Without an ErrorInfo, these codes come from Connect itself and mean that the connection broke.
const BROKEN = [Code.Unavailable, Code.Canceled, Code.Aborted, Code.Internal, Code.Unknown];

/** Turns whatever a transport throws into the SDK's error. */
export function fromTransport(thrown: unknown): CroupierError {
  if (thrown instanceof CroupierError) return thrown;
  const error = ConnectError.from(thrown);
  const { code, rawMessage } = error;
  const info = error.findDetails(ErrorInfoSchema).find(({ domain }) => domain === "croupier");
  if (info) return new CroupierError(rawMessage, code, info.reason);
  // Connect blames the protocol when a connection breaks in the middle of a message.
  if (BROKEN.includes(code) || rawMessage.startsWith("protocol error")) {
    return unavailable(`Cannot reach the Croupier server: ${rawMessage}`);
  }
  return new CroupierError(rawMessage, code);
}

export function unavailable(message: string): CroupierError {
  return new CroupierError(message, Code.Unavailable);
}

export function invalid(message: string): CroupierError {
  return new CroupierError(message, Code.InvalidArgument, "INVALID_REQUEST");
}

/** Returns a field of a reply that the contract says is always set. */
export function required<T>(field: T | undefined): T {
  if (field === undefined) throw new CroupierError("The reply is incomplete.", Code.Internal);
  return field;
}
