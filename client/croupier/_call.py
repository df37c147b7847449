"""A call as both clients send it: its request, timeout and metadata."""

import math
import re
import threading
import uuid
import warnings
from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Real
from typing import Any

from croupier import v1
from croupier._requests import Seconds, wrong_type
from croupier.errors import DamagedWarning, InvalidArgumentError

Metadata = Mapping[str, str | bytes] | Iterable[tuple[str, str | bytes]] | None

_COMMANDS = {
    field.message_type.name: field.name
    for field in v1.StreamCommandsRequest.DESCRIPTOR.fields
    if field.message_type
}
_METADATA_NAME = re.compile(r"[a-z0-9_.-]+")
_MAX_TIMEOUT_SECONDS = min(1e9, threading.TIMEOUT_MAX)
"""Longer timeouts are cut to this, because locks and gRPC refuse an infinite wait."""


class Call:
    """A request and its options. A change with no request id gets one, so a retry is safe."""

    def __init__(self, request: Any, timeout: Seconds, metadata: Metadata) -> None:
        give_request_id(request)
        self.request = request
        self.request_id: str = getattr(request, "request_id", "")
        self.timeout = None if timeout is None else seconds("timeout", timeout)
        self.metadata = _metadata_pairs(metadata) if metadata else ()

    @property
    def command(self) -> str | None:
        """The request's field name on a command stream, or None if it needs a unary call.

        A call with its own metadata is unary, since a stream has no metadata for one command.
        """
        return None if self.metadata else _COMMANDS.get(type(self.request).__name__)

    def advance_page(self, reply: Any) -> bool:
        """Point the request at the page after this reply, and return whether there is one."""
        self.request.page_token = reply.next_page_token
        return bool(reply.next_page_token)


def give_request_id(request: Any) -> None:
    if getattr(request, "request_id", None) == "":
        request.request_id = uuid.uuid4().hex


def warn_of_damage(page: Any) -> None:
    if ids := getattr(page, "damaged_ids", None):
        warnings.warn(DamagedWarning(*ids), stacklevel=3)


def seconds(name: str, given: Seconds) -> float:
    span: Any = given.total_seconds() if isinstance(given, timedelta) else given
    if not isinstance(span, Real) or math.isnan(span):
        raise wrong_type(name, "seconds or a timedelta", given)
    return min(float(span), _MAX_TIMEOUT_SECONDS)


def _metadata_pairs(metadata: Any) -> tuple[tuple[str, str | bytes], ...]:
    try:
        given = metadata.items() if isinstance(metadata, Mapping) else metadata
        entries = tuple((str.lower(name), value) for name, value in given)
    except (TypeError, ValueError):
        # The error shows only the type, since metadata often holds a secret.
        raise wrong_type("metadata", "a dict, or pairs of name and value", type(metadata)) from None
    for name, value in entries:
        kind = bytes if name.endswith("-bin") else str
        if not isinstance(value, kind):
            raise wrong_type(f"metadata[{name!r}]", kind.__name__, type(value))
        is_plain = isinstance(value, bytes) or (value.isascii() and value.isprintable())
        if not (is_plain and _METADATA_NAME.fullmatch(name)):
            raise InvalidArgumentError(
                f"`metadata[{name!r}]` cannot be sent. A name is letters, digits and -_. and a "
                "value is printable ASCII, or bytes under a name that ends in -bin.",
                "INVALID_REQUEST",
            )
    return entries
