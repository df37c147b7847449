"""Opaque page tokens: where a list got to, and which list it was."""

import base64
import re
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_name
from croupier_server.store.kinds.kind import Kind, Stored
from croupier_server.store.reading.reader import Reader

T = TypeVar("T")

_PLACE = re.compile("([0-9]{1,18}) ([0-9a-f]*)")


class PageRequest(Protocol):
    page_size: int
    page_token: str


class Page(NamedTuple, Generic[T]):
    things: list[Stored[T]]
    fields: dict[str, Any]
    """The other fields of the reply, which every list has."""


def page_size(asked: int, usual: int, most: int) -> int:
    if asked < 0:
        raise Refusal(Reason.INVALID_REQUEST, "Set page_size to 1 or more, or leave it unset.")
    return min(asked or usual, most)


def token(listing: str, number: int, thing_id: str = "") -> str:
    return base64.urlsafe_b64encode(f"{listing} {number} {thing_id}".encode()).decode()


def place(listing: str, page_token: str) -> tuple[int, str]:
    try:
        name, _, rest = base64.urlsafe_b64decode(page_token).decode().partition(" ")
    except ValueError:
        name = rest = ""
    match = _PLACE.fullmatch(rest)
    if name != listing or not match:
        raise Refusal(
            Reason.INVALID_PAGE_TOKEN, "That page token is not from this list; start without one."
        )
    return int(match[1]), match[2]


async def page(reader: Reader, kind: Kind[T], request: PageRequest, player_id: str = "") -> Page[T]:
    check_name("player_id", player_id)
    size = page_size(request.page_size, usual=50, most=100)
    after = place(kind.name, request.page_token) if request.page_token else (0, "")
    things, damaged_ids, last = await reader.page(kind, after, size, player_id)
    next_token = token(kind.name, *last) if last else ""
    return Page(things, {"damaged_ids": damaged_ids, "next_page_token": next_token})
