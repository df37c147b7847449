"""FeedService."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from croupier import v1
from croupier_server.rpc import paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.feed import read_cursor, read_kinds, with_feed_page
from croupier_server.rpc.service import Service

_ENTRIES_IN_PAGE = 1000

service = Service("FeedService")


@service.lookup
async def list_feed(call: Call, request: v1.ListFeedRequest) -> v1.ListFeedResponse:
    after, kinds = read_cursor(call.owner.name, request.after), read_kinds(request.kinds)
    size = paging.page_size(request.page_size, usual=_ENTRIES_IN_PAGE, most=_ENTRIES_IN_PAGE)
    page = await call.backend.store.feed.page(call.reader(), after, kinds, size)
    return with_feed_page(v1.ListFeedResponse(more=page.more), call.owner.name, page)


@service.stream()
async def watch_feed(call: Call, request: v1.WatchFeedRequest) -> AsyncGenerator[bytes, None]:
    after, kinds = read_cursor(call.owner.name, request.after), read_kinds(request.kinds)
    async with aclosing(call.backend.store.feed.follow(call.reader(), after, kinds)) as pages:
        async for page in pages:
            yield with_feed_page(v1.WatchFeedResponse(), call.owner.name, page).SerializeToString()
