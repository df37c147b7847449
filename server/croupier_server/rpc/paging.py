"""Paging through lists. An opaque page token names its list and the last item given."""

import base64
import re
from collections.abc import Callable
from contextlib import aclosing
from typing import Any, Protocol, TypeVar

from google.protobuf.message import Message

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_name
from croupier_server.store.backends.thing_sql import Selection
from croupier_server.store.kinds.kind import Kind, Stored
from croupier_server.store.reading.reader import Reader

T = TypeVar("T")

_BYTES_IN_PAGE = 1024 * 1024
_PLACE = re.compile("([0-9]{1,18}) ([^\0]*)")


class PageRequest(Protocol):
    page_size: int
    page_token: str


class ListRequest(PageRequest, Protocol):
    key_prefix: str


def page_size(asked: int, usual: int, most: int) -> int:
    if asked < 0:
        raise Refusal(Reason.INVALID_REQUEST, "Set page_size to 1 or more, or leave it unset.")
    return min(asked or usual, most)


def token(listing: str, number: int, name: str = "") -> str:
    return base64.urlsafe_b64encode(f"{listing} {number} {name}".encode()).decode()


def place(listing: str, page_token: str) -> tuple[int, str]:
    try:
        text = base64.urlsafe_b64decode(page_token).decode()
    except ValueError:
        text = ""
    match = _PLACE.fullmatch(text, len(listing) + 1)
    if not (text.startswith(f"{listing} ") and match):
        raise Refusal(
            Reason.INVALID_PAGE_TOKEN, "That page token is not from this list; start without one."
        )
    return int(match[1]), match[2]


async def fill(
    reader: Reader,
    kind: Kind[T],
    request: ListRequest,
    reply: Any,
    view: Callable[[Stored[T]], Message],
    player_id: str = "",
    added_later: Callable[[T], int] = lambda value: 0,
) -> None:
    """Fill a list's reply with one page, which ends early if its things are large.

    `added_later` gives the most bytes that the caller will then add to a thing's view.
    """
    selection = _selection(player_id, request.key_prefix)
    listing = f"{kind.name}:{request.key_prefix}" if request.key_prefix else kind.name
    left, room = page_size(request.page_size, usual=50, most=100), _BYTES_IN_PAGE
    last = place(listing, request.page_token) if request.page_token else (0, "")
    async with aclosing(reader.rows(kind, selection, last)) as rows:
        async for row in rows:
            if not left or room < 0:
                reply.next_page_token = token(listing, *last)
                return
            left, last = left - 1, selection.place_of(row)
            if stored := kind.unless_damaged(row):
                getattr(reply, f"{kind.name}s").append(message := view(stored))
                room -= message.ByteSize() + added_later(stored.value)
            else:
                reply.damaged_ids.append(row.id)


def _selection(player_id: str, key_prefix: str) -> Selection:
    check_name("player_id", player_id)
    check_name("key_prefix", key_prefix)
    if player_id and key_prefix:
        raise Refusal(Reason.INVALID_REQUEST, "Give player_id or key_prefix, not both.")
    return Selection(player_id, key_prefix)
