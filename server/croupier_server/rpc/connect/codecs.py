"""Messages as protobuf's binary form or as its JSON, and the other things that Connect sends."""

import base64
import struct
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from google.protobuf import json_format
from google.protobuf.message import Message
from grpc import StatusCode

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import MAX_MESSAGE_BYTES, check_limit
from croupier_server.rpc import errors
from croupier_server.rpc.service import parse

MAX_JSON_VALUES = 40_000
"""A value costs far more to parse from JSON than from binary, so values are counted first."""

_ENVELOPE = struct.Struct(">BI")
_COMPRESSED, _END_OF_STREAM = 1, 2
_GZIP = 16 + zlib.MAX_WBITS
_QUOTED_CHARACTERS = 200

_HTTP_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.INTERNAL: 500,
    StatusCode.DATA_LOSS: 500,
    StatusCode.UNAVAILABLE: 503,
}


class Codec(NamedTuple):
    read: Callable[[type[Message], bytes], Message]
    write: Callable[[type[Message], bytes], bytes]
    """This converts a reply from the binary form in which the dispatch returns it."""


class Failure(Exception):
    """A Connect error."""

    def __init__(self, status: int, code: str, message: str) -> None:
        self.status = status
        self.fields: dict[str, Any] = {"code": code, "message": message}

    @classmethod
    def of(cls, refusal: Refusal) -> "Failure":
        code, info = errors.CODES[refusal.reason], errors.error_info(refusal)
        failure = cls(_HTTP_STATUSES[code], code.name.lower(), refusal.message)
        failure.fields["details"] = [
            {
                "type": info.DESCRIPTOR.full_name,
                "value": base64.b64encode(info.SerializeToString()).rstrip(b"=").decode(),
                "debug": {"reason": info.reason, "domain": info.domain},
            }
        ]
        return failure


def _read_json(kind: type[Message], raw: bytes) -> Message:
    check_limit("bytes in a message", len(raw), MAX_MESSAGE_BYTES)
    try:
        fields = msgspec.json.decode(raw or b"{}")
        if not isinstance(fields, dict):
            raise TypeError("it must be an object")
        if len(raw) > MAX_JSON_VALUES:
            check_limit("values in a JSON message", _count_values(fields), MAX_JSON_VALUES)
        return json_format.ParseDict(fields, kind())
    except (ValueError, TypeError, RecursionError, json_format.ParseError) as error:
        why = ascii(str(error).partition("\n")[0][:_QUOTED_CHARACTERS])[1:-1].rstrip(". ")
        raise Refusal(
            Reason.INVALID_REQUEST, f"The JSON is not a valid {kind.__name__}: {why}."
        ) from None


def _count_values(fields: dict[str, Any]) -> int:
    """Counting stops once there are too many."""
    values = list(fields.values())
    for value in values:
        if len(values) > MAX_JSON_VALUES:
            break
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
    return len(values)


def _write_json(kind: type[Message], reply: bytes) -> bytes:
    return msgspec.json.encode(json_format.MessageToDict(kind.FromString(reply)))


CODECS = {"json": Codec(_read_json, _write_json), "proto": Codec(parse, lambda _, reply: reply)}


def unzipped(data: bytes) -> bytes:
    """Decompression stops just past the limit on a message, and parsing then refuses it."""
    try:
        return zlib.decompressobj(_GZIP).decompress(data, MAX_MESSAGE_BYTES + 1)
    except zlib.error:
        raise Refusal(Reason.INVALID_REQUEST, "The request is not valid gzip.") from None


def from_envelope(body: bytes) -> bytes:
    message = body[_ENVELOPE.size :]
    check_limit("bytes in a message", len(message), MAX_MESSAGE_BYTES)
    for flags in (0, _COMPRESSED):
        if body.startswith(_ENVELOPE.pack(flags, len(message))):
            return unzipped(message) if flags else message
    raise Refusal(
        Reason.INVALID_REQUEST,
        "Send one message after a zero byte and its length in four bytes, high byte first.",
    )


def envelope(message: bytes, flags: int = 0) -> bytes:
    return _ENVELOPE.pack(flags, len(message)) + message


def end_of_stream(failure: Failure | None) -> bytes:
    ending = {"error": failure.fields} if failure else {}
    return envelope(msgspec.json.encode(ending), _END_OF_STREAM)
