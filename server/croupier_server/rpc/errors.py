"""From any exception to what the caller is told."""

import logging
from typing import Any

import grpc
from google.protobuf import any_pb2
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode
from grpc_status import rpc_status

from croupier import v1
from croupier_server.domain.errors import Reason, Refusal

log = logging.getLogger(__name__)

_REASONS = {
    StatusCode.INVALID_ARGUMENT: (
        Reason.INVALID_REQUEST,
        Reason.LIMIT_EXCEEDED,
        Reason.INVALID_CARD,
        Reason.INVALID_REQUIREMENT,
        Reason.UNDEFINED_NODE_LIST,
        Reason.INVALID_RULES,
        Reason.INVALID_BET,
        Reason.INVALID_HAND,
        Reason.INVALID_CHART,
        Reason.SHOE_TOO_SMALL,
        Reason.INVALID_PAGE_TOKEN,
        Reason.INVALID_CURSOR,
        Reason.REQUEST_ID_REUSED,
    ),
    StatusCode.NOT_FOUND: (
        Reason.DECK_NOT_FOUND,
        Reason.HAND_NOT_FOUND,
        Reason.TABLE_NOT_FOUND,
        Reason.GAME_NOT_FOUND,
        Reason.PILE_NOT_FOUND,
        Reason.PLAYER_NOT_SEATED,
    ),
    StatusCode.ALREADY_EXISTS: (Reason.KEY_TAKEN, Reason.PLAYER_ALREADY_SEATED),
    StatusCode.ABORTED: (Reason.STALE_VERSION, Reason.STALE_TURN, Reason.STALE_COMMITMENT),
    StatusCode.FAILED_PRECONDITION: (
        Reason.NOT_ENOUGH_CARDS,
        Reason.CARD_NOT_OUT,
        Reason.CARD_NOT_HELD,
        Reason.CARD_NOT_SEEN,
        Reason.HAND_FULL,
        Reason.TABLE_FULL,
        Reason.SEAT_TAKEN,
        Reason.CURSOR_EXPIRED,
        Reason.NOT_ENOUGH_CHIPS,
        Reason.ROUND_IN_PROGRESS,
        Reason.NO_BETS,
        Reason.NOT_YOUR_TURN,
        Reason.ILLEGAL_ACTION,
        Reason.PLAYER_LEAVING,
    ),
    StatusCode.UNAUTHENTICATED: (Reason.UNAUTHENTICATED,),
    StatusCode.RESOURCE_EXHAUSTED: (Reason.QUOTA_EXCEEDED, Reason.SERVER_BUSY, Reason.STORAGE_FULL),
    StatusCode.UNAVAILABLE: (
        Reason.STORAGE_UNAVAILABLE,
        Reason.STORAGE_NEWER,
        Reason.WORKER_LOST,
        Reason.CLUSTER_UNAVAILABLE,
        Reason.SHUTTING_DOWN,
    ),
    StatusCode.DATA_LOSS: (Reason.STORAGE_DAMAGED,),
    StatusCode.INTERNAL: (Reason.INTERNAL,),
}
CODES = {reason: code for code, reasons in _REASONS.items() for reason in reasons}


def as_refusal(error: BaseException) -> Refusal:
    if isinstance(error, Refusal):
        return error
    log.error("A call failed unexpectedly", exc_info=error)
    return Refusal(Reason.INTERNAL, "The server met a fault of its own; its log says where.")


def error_info(refusal: Refusal) -> Any:
    return error_details_pb2.ErrorInfo(reason=refusal.reason.name, domain="croupier")


def status(refusal: Refusal) -> grpc.Status:
    detail = any_pb2.Any()
    detail.Pack(error_info(refusal))
    code = CODES[refusal.reason].value[0]
    return rpc_status.to_status(
        status_pb2.Status(code=code, message=refusal.message, details=[detail])
    )


def command_error(refusal: Refusal) -> v1.CommandError:
    return v1.CommandError(
        code=CODES[refusal.reason].value[0],
        reason=v1.ErrorReason.Value(f"ERROR_REASON_{refusal.reason.name}"),
        message=refusal.message,
    )
