"""Listing and watching a table's or a game's events."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Protocol

from google.protobuf.message import Message

from croupier_server.domain.games.piles import Viewer
from croupier_server.rpc import paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.events import with_events
from croupier_server.store.kinds.journaled import AnyJournaledKind, LoggedEvent
from croupier_server.store.reading.event_ranges import EventRange, History
from croupier_server.store.reading.events import read_creation, read_events
from croupier_server.store.reading.reader import Reader
from croupier_server.store.reading.topics import Watcher

_EVENTS_IN_PAGE = 1000


class EventsRequest(paging.PageRequest, Protocol):
    after: int


class WatchRequest(Protocol):
    after: int
    heartbeats: bool


async def event_page(
    reader: Reader,
    kind: AnyJournaledKind,
    thing_id: str,
    request: EventsRequest,
    find: Callable[[History, int], Awaitable[EventRange]],
    number: int,
) -> tuple[list[LoggedEvent], str]:
    """The events, and the token of the next page if there is one.

    A `number` narrows the events to that deal or round, whose range `find` looks up.
    """
    size = paging.page_size(request.page_size, usual=_EVENTS_IN_PAGE, most=_EVENTS_IN_PAGE)
    after = paging.place(thing_id, request.page_token)[0] if request.page_token else request.after
    start = _permitted(reader, after)
    if number:
        history = await History.open(reader, kind, thing_id)
        events, more = await _page_of(history, await find(history, number), start, size)
    else:
        with_creation = _skips_creation(reader, after)
        creation = await read_creation(reader, kind, thing_id) if with_creation else []
        events, more, *_ = await read_events(reader, kind, thing_id, start, size - len(creation))
        events = creation + events
    return events, paging.token(thing_id, events[-1].number) if more else ""


async def _page_of(
    history: History, found: EventRange, after: int, size: int
) -> tuple[list[LoggedEvent], bool]:
    preparation = [logged for logged in found.preparation if logged.number > after]
    numbers = range(max(found.numbers.start, after + 1), found.numbers.stop)
    events = preparation[:size]
    if wanted := numbers[: size - len(events)]:
        events += await history.page(wanted)
    return events, len(events) < len(preparation) + len(numbers)


def watch(
    call: Call,
    kind: AnyJournaledKind,
    request: WatchRequest,
    reply: type[Message],
    viewer: Viewer = "",
) -> AsyncGenerator[bytes, None]:
    """Follow the events of the call's target, in replies of that type."""

    def render(events: list[LoggedEvent]) -> bytes:
        return with_events(reply(), events, viewer).SerializeToString()

    watchers, reader = call.backend.store.watchers, call.reader()
    start, with_creation = _permitted(reader, request.after), _skips_creation(reader, request.after)
    assert call.offer
    watcher = Watcher(start, viewer, render, call.offer, request.heartbeats)
    return watchers.follow(reader, kind, call.target, watcher, with_creation)


def _skips_creation(reader: Reader, after: int) -> bool:
    """A late arrival's token still gets the first event, which has the rules or the piles."""
    return after < 1 <= reader.after


def _permitted(reader: Reader, after: int) -> int:
    """Move `after` past the events that the caller's token may not read."""
    return max(after, reader.after) if reader.after else after
