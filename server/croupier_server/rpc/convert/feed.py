"""The feed's entries, cursors and filters."""

import base64
import struct
import zlib
from collections.abc import Sequence
from typing import TypeVar

from croupier import v1
from croupier_server.domain.blackjack.events import TABLE_EVENTS
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games.events import GAME_EVENTS
from croupier_server.domain.games.piles import HOUSE
from croupier_server.domain.limits import check_limit
from croupier_server.rpc.convert.events import KIND_FIELDS, fill_event
from croupier_server.store.kinds import GAME, TABLE
from croupier_server.store.reading.feed import Cursor, FeedPage, Filter, not_from_this_feed

Reply = TypeVar("Reply", v1.ListFeedResponse, v1.WatchFeedResponse)

_MAX_KINDS = 100
_CURSOR = struct.Struct(">qqHH")
_TABLE_KINDS, _GAME_KINDS = (
    {KIND_FIELDS[kind.__name__]: kind for kind in kinds} for kinds in (TABLE_EVENTS, GAME_EVENTS)
)


def with_feed_page(reply: Reply, owner: str, page: FeedPage, *, house: bool) -> Reply:
    reply.cursor = _cursor_text(owner, page.cursor)
    for entry in page.entries:
        message = reply.entries.add(request_id=entry.request_id)
        message.cursor = _cursor_text(owner, entry.cursor)
        if isinstance(entry.event.event, GAME_EVENTS):
            message.game_id = entry.thing_id
            fill_event(message.game_event, entry.event, HOUSE if house else "")
        else:
            message.table_id = entry.thing_id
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


def read_filter(request: v1.ListFeedRequest | v1.WatchFeedRequest) -> Filter:
    if request.table_id and (request.games or request.game_id):
        raise Refusal(Reason.INVALID_REQUEST, "Give table_id alone, without games or game_id.")
    if thing_id := request.table_id or request.game_id:
        (GAME if request.game_id else TABLE).check_id(thing_id)
    names, games = request.kinds, request.games or bool(request.game_id)
    if request.house and not games:
        raise Refusal(
            Reason.INVALID_REQUEST, "Only games have a house's view; set games or game_id."
        )
    _check_kinds(names, tables=not request.game_id, games=games)
    offered = {} if request.game_id else {TABLE.name: _TABLE_KINDS}
    if games:
        offered[GAME.name] = _GAME_KINDS
    events = {
        thing: {kind for name, kind in kinds.items() if name in names or not names}
        for thing, kinds in offered.items()
    }
    return Filter(events, thing_id)


def _check_kinds(names: Sequence[str], *, tables: bool, games: bool) -> None:
    check_limit("kinds", len(names), _MAX_KINDS)
    for name in names:
        if name in _GAME_KINDS and not games:
            raise Refusal(Reason.INVALID_REQUEST, f"{quote(name)} is a game's event; set games.")
        if name in _TABLE_KINDS and not tables:
            raise Refusal(
                Reason.INVALID_REQUEST, f"{quote(name)} is a table's event; leave out game_id."
            )
        if name not in _TABLE_KINDS and name not in _GAME_KINDS:
            choices = "the fields of Event and GameEvent" if games else ", ".join(_TABLE_KINDS)
            raise Refusal(
                Reason.INVALID_REQUEST, f"{quote(name)} is no kind of event; choose from {choices}."
            )


def _cursor_text(owner: str, cursor: Cursor) -> str:
    """The checksum catches a cursor that was mistyped, or is another owner's."""
    packed = _CURSOR.pack(*cursor)
    checksum = zlib.crc32(packed + owner.encode()).to_bytes(4)
    return base64.urlsafe_b64encode(packed + checksum).decode()
