"""What the SDK raises. There is one class for each status code that calls for its own handling."""

import grpc

from croupier._vocabulary import ErrorReasonName


class CroupierError(Exception):
    """A call that failed. Its text names the cause and the way out.

    `reason` is a name from the contract's ErrorReason, such as "NOT_ENOUGH_CARDS", or the code's
    own name when the failure did not come from Croupier. `request_id` is the id that a failed
    change was sent with: send it again to learn whether the change was made.
    """

    code: grpc.StatusCode = grpc.StatusCode.UNKNOWN

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason: ErrorReasonName | str = reason or self.code.name
        self.request_id = ""


class InvalidArgumentError(CroupierError):
    """The request makes no sense, or is past a limit."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class WrongTypeError(InvalidArgumentError, TypeError):
    """An argument is of the wrong type, so nothing was sent. The text names it."""

    def __init__(self, message: str, reason: str = "INVALID_REQUEST") -> None:
        super().__init__(message, reason)


class NotFoundError(CroupierError):
    """There is no such deck, hand, table or seat."""

    code = grpc.StatusCode.NOT_FOUND


class AlreadyExistsError(CroupierError):
    """The key is taken, or the player is already seated."""

    code = grpc.StatusCode.ALREADY_EXISTS


class AbortedError(CroupierError):
    """The version, turn token or commitment is stale. Get the current state, and decide again."""

    code = grpc.StatusCode.ABORTED


class FailedPreconditionError(CroupierError):
    """The move is not possible as things stand."""

    code = grpc.StatusCode.FAILED_PRECONDITION


class UnauthenticatedError(CroupierError):
    """The server needs a live API key, or the player's token has expired or is not valid."""

    code = grpc.StatusCode.UNAUTHENTICATED


class PermissionDeniedError(CroupierError):
    """A player's token may not make that call."""

    code = grpc.StatusCode.PERMISSION_DENIED


class ResourceExhaustedError(CroupierError):
    """A quota or a disk is full, or the server stayed busy for all of the call's time."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class UnavailableError(CroupierError):
    """The server, its database or its cluster stayed out of reach. A change may have been made."""

    code = grpc.StatusCode.UNAVAILABLE


class DeadlineExceededError(CroupierError):
    """No reply came in time. A change may have been made."""

    code = grpc.StatusCode.DEADLINE_EXCEEDED


class ServerError(CroupierError):
    """Any other status, which `code` holds."""


class VerificationError(CroupierError):
    """A history or a proof is false."""

    code = grpc.StatusCode.DATA_LOSS


class DamagedWarning(UserWarning):
    """A list left out items whose stored records are damaged. `args` holds their ids."""

    def __str__(self) -> str:
        ids = ", ".join(map(repr, self.args))
        return f"The list leaves out {ids}, stored damaged. Delete by id, or restore a backup."
