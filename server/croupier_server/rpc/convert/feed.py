"""The feed's entries, cursors and filters."""

import base64
import struct
import zlib
from collections.abc import Sequence
from typing import TypeVar

from croupier import v1
from croupier_server.domain.blackjack.events import TABLE_EVENTS
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import check_limit
from croupier_server.rpc.convert.events import KIND_FIELDS, fill_event
from croupier_server.store.reading.feed import Cursor, EventTypes, FeedPage, not_from_this_feed

Reply = TypeVar("Reply", v1.ListFeedResponse, v1.WatchFeedResponse)

_MAX_KINDS = 100
_CURSOR = struct.Struct(">qqHH")
_KINDS = {KIND_FIELDS[kind.__name__]: kind for kind in TABLE_EVENTS}


def with_feed_page(reply: Reply, owner: str, page: FeedPage) -> Reply:
    reply.cursor = _cursor_text(owner, page.cursor)
    for entry in page.entries:
        message = reply.entries.add(table_id=entry.table_id, request_id=entry.request_id)
        message.cursor = _cursor_text(owner, entry.cursor)
        fill_event(message.event, entry.event)
    return reply


def read_cursor(owner: str, text: str) -> Cursor | None:
    if not text:
        return None
    try:
        cursor = Cursor(*_CURSOR.unpack_from(base64.urlsafe_b64decode(text)))
    except (ValueError, struct.error):
        raise not_from_this_feed() from None
    if _cursor_text(owner, cursor) != text or cursor.position < 0:
        raise not_from_this_feed()
    return cursor


def read_kinds(names: Sequence[str]) -> EventTypes:
    check_limit("kinds", len(names), _MAX_KINDS)
    for name in names:
        if name not in _KINDS:
            raise Refusal(
                Reason.INVALID_REQUEST,
                f"{quote(name)} is no kind of event; choose from {', '.join(_KINDS)}.",
            )
    return {_KINDS[name] for name in names or _KINDS}


def _cursor_text(owner: str, cursor: Cursor) -> str:
    """The checksum catches a cursor that was mistyped, or is another owner's."""
    packed = _CURSOR.pack(*cursor)
    checksum = zlib.crc32(packed + owner.encode()).to_bytes(4)
    return base64.urlsafe_b64encode(packed + checksum).decode()
