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

CODES = {reason: StatusCode[reason.code] for reason in Reason}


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
