"""FeedService."""

from collections.abc import AsyncGenerator

from croupier import v1
from croupier_server.rpc import paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.feed import read_cursor, read_filter, with_feed_page
from croupier_server.rpc.service import Service
from croupier_server.store.reading.feed import FeedPage, expired_through, follow_feed, read_feed

_ENTRIES_IN_PAGE = 1000

service = Service("FeedService")


@service.call("table_id", "game_id")
async def list_feed(call: Call, request: v1.ListFeedRequest) -> v1.ListFeedResponse:
    reader = call.reader()
    after = read_cursor(reader.owner, request.after)
    wanted = read_filter(request)
    size = paging.page_size(request.page_size, usual=_ENTRIES_IN_PAGE, most=_ENTRIES_IN_PAGE)
    async with reader.permit():
        page = await read_feed(reader, after, wanted, size)
        _note_lag(call, page)
        reply = v1.ListFeedResponse(more=page.more)
        if after is None and (time := await expired_through(reader)) is not None:
            reply.expired_through.FromMilliseconds(time)
        return with_feed_page(reply, reader.owner, page, house=request.house)


@service.stream("table_id", "game_id")
def watch_feed(call: Call, request: v1.WatchFeedRequest) -> AsyncGenerator[bytes, None]:
    def render(page: FeedPage) -> bytes:
        _note_lag(call, page)
        reply = with_feed_page(v1.WatchFeedResponse(), call.owner.name, page, house=request.house)
        return reply.SerializeToString()

    after = read_cursor(call.owner.name, request.after)
    wanted = read_filter(request)
    return follow_feed(call.backend.store.watchers, call.reader(), after, wanted, render)


def _note_lag(call: Call, page: FeedPage) -> None:
    if page.entries:
        call.backend.observe_feed(call, page.entries[0].event.time)
