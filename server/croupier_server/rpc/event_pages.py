"""Listing and watching a table's or a game's events."""

from collections.abc import AsyncGenerator
from typing import Protocol

from google.protobuf.message import Message

from croupier_server.rpc import paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.events import with_events
from croupier_server.store.kinds.journaled import AnyJournaledKind, LoggedEvent
from croupier_server.store.reading.events import read_events
from croupier_server.store.reading.reader import Reader

_EVENTS_IN_PAGE = 1000


class EventsRequest(paging.PageRequest, Protocol):
    after: int


async def event_page(
    reader: Reader, kind: AnyJournaledKind, thing_id: str, request: EventsRequest
) -> tuple[list[LoggedEvent], str]:
    """The events, and the token of the next page if there is one."""
    size = paging.page_size(request.page_size, usual=_EVENTS_IN_PAGE, most=_EVENTS_IN_PAGE)
    after = paging.place(thing_id, request.page_token)[0] if request.page_token else request.after
    page = await read_events(reader, kind, thing_id, after, size)
    return page.events, paging.token(thing_id, page.events[-1].number) if page.more else ""


def watch(
    call: Call, kind: AnyJournaledKind, after: int, reply: type[Message], viewer: str = ""
) -> AsyncGenerator[bytes, None]:
    """Follow the events of the call's target, in replies of that type."""

    def render(events: list[LoggedEvent]) -> bytes:
        return with_events(reply(), events, viewer).SerializeToString()

    watchers = call.backend.store.watchers
    return watchers.follow(call.reader(), kind, call.target, after, render, viewer)
