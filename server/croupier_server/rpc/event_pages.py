"""A page of a table's or a game's events."""

from typing import Any, Protocol

from croupier_server.rpc import paging
from croupier_server.store.journal import LoggedEvent, read_events
from croupier_server.store.reading import Reader
from croupier_server.store.things import Kind

_EVENTS_IN_PAGE = 1000


class EventsRequest(paging.PageRequest, Protocol):
    after: int


async def event_page(
    reader: Reader, kind: Kind[Any], thing_id: str, request: EventsRequest
) -> tuple[list[LoggedEvent], str]:
    """The events, and the token of the next page if there is one."""
    size = paging.page_size(request.page_size, usual=_EVENTS_IN_PAGE, most=_EVENTS_IN_PAGE)
    after = paging.place(thing_id, request.page_token)[0] if request.page_token else request.after
    page = await read_events(reader, kind, thing_id, after, size)
    return page.events, paging.token(thing_id, page.events[-1].number) if page.more else ""
