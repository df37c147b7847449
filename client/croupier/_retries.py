"""Turning gRPC's failures into the SDK's, and deciding which to try again."""

import math
import random
import time
from collections.abc import Callable
from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2

from croupier import errors, v1
from croupier.errors import CroupierError

_CLASSES = {
    kind.code: kind
    for kind in CroupierError.__subclasses__()
    if kind.__module__ == errors.__name__ and kind is not errors.VerificationError
}
_CODES = {code.value[0]: code for code in grpc.StatusCode}
# Without an ErrorInfo, these codes come from gRPC itself and mean that the connection broke.
_BROKEN_CONNECTION = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}
# gRPC refuses a request far past the server's limit in these words, before Croupier sees it.
_REQUEST_TOO_LARGE = "SERVER: Received message larger than max"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0


def from_rpc(failure: grpc.RpcError | grpc.aio.AioRpcError, address: str) -> CroupierError:
    code, message = failure.code(), failure.details() or ""
    info = error_details_pb2.ErrorInfo()
    for name, value in failure.trailing_metadata() or ():  # type: ignore[misc]
        if name == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                detail.Unpack(info)
    if not info.reason and code in _BROKEN_CONNECTION:
        return errors.UnavailableError(f"Cannot reach a Croupier server at {address}: {message}")
    if code is grpc.StatusCode.DEADLINE_EXCEEDED:
        return too_slow(address)
    if not info.reason and message.startswith(_REQUEST_TOO_LARGE):
        message = f"The request is too large for the server; send a smaller one. {message}"
    return _error(code, message, info.reason)


def command_result(reply: v1.StreamCommandsResponse, command: str) -> Any:
    if not reply.HasField("error"):
        return getattr(reply, command)
    refusal = reply.error
    known = refusal.reason in v1.ErrorReason.values()
    reason = v1.ErrorReason.Name(refusal.reason).removeprefix("ERROR_REASON_") if known else ""
    raise _error(_CODES.get(refusal.code, grpc.StatusCode.UNKNOWN), refusal.message, reason)


def stream_ended() -> CroupierError:
    return errors.UnavailableError("The command stream ended.")


def too_slow(address: str) -> CroupierError:
    return errors.DeadlineExceededError(f"The server at {address} did not reply in time.")


def closed() -> CroupierError:
    return errors.FailedPreconditionError("This client or stream is closed; make a new one.")


def _error(code: grpc.StatusCode, message: str, reason: str) -> CroupierError:
    error = _CLASSES.get(code, errors.ServerError)(message, reason or code.name)
    error.code = code
    return error


def is_busy(error: CroupierError) -> bool:
    """Whether the server refused the call before doing any of it."""
    return error.reason == "SERVER_BUSY"


def is_outage(error: CroupierError) -> bool:
    """Whether a restart or another replica may answer. A cluster that is down needs an operator."""
    return isinstance(error, errors.UnavailableError) and error.reason != "CLUSTER_UNAVAILABLE"


def is_transient(error: CroupierError) -> bool:
    return is_busy(error) or is_outage(error)


class Attempts:
    """The time that one call has left, and the pauses between its tries."""

    def __init__(
        self,
        seconds: float,
        request_id: str = "",
        should_retry: Callable[[CroupierError], bool] = is_transient,
    ) -> None:
        self._deadline = time.monotonic() + seconds
        self._request_id = request_id
        self._should_retry = should_retry
        self._outage: CroupierError | None = None
        self._pause = _FIRST_PAUSE

    def shorten_pauses(self) -> None:
        self._pause = _FIRST_PAUSE

    @property
    def time_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001)

    def pause_after(self, error: CroupierError) -> float:
        """Return the seconds to wait before the next try, or raise if there should be no retry."""
        # Jitter keeps callers who were refused together from retrying together.
        pause = self._pause * random.uniform(0.5, 1)
        if not self._should_retry(error) or 2 * pause >= self.time_left:
            if self._outage and is_busy(error):
                # "Busy" promises that nothing changed, but an earlier try may have made the change.
                error = self._outage
            error.request_id = self._request_id
            raise error from None
        if is_outage(error):
            self._outage = error
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return pause


class StreamAttempts:
    """The retries of a streaming call, which has no deadline unless its caller gives one.

    A busy server is retried for `busy_timeout` seconds. An outage is retried only if the stream
    `resumes` where it broke.
    """

    def __init__(self, timeout: float | None, busy_timeout: float, *, resumes: bool) -> None:
        self._timeout = timeout
        self._overall = Attempts(math.inf if timeout is None else timeout, should_retry=is_outage)
        self._busy_timeout = busy_timeout
        self._resumes = resumes
        self._has_replied = False
        self._while_busy: Attempts | None = None

    @property
    def time_left(self) -> float | None:
        return None if self._timeout is None else self._overall.time_left

    def replied(self) -> None:
        self._has_replied, self._while_busy = True, None
        self._overall.shorten_pauses()

    def pause_after(self, error: CroupierError) -> float:
        """Return the seconds to wait before the next try, or raise if there should be no retry."""
        if is_busy(error) and (self._resumes or not self._has_replied):
            self._while_busy = self._while_busy or Attempts(
                min(self._busy_timeout, self._overall.time_left)
            )
            return self._while_busy.pause_after(error)
        if not self._resumes:
            raise error from None
        self._while_busy = None
        return self._overall.pause_after(error)
