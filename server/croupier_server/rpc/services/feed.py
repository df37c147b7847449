"""FeedService."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from croupier import v1
from croupier_server.rpc import paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.feed import feed_fields, read_cursor, read_kinds
from croupier_server.rpc.service import Service

_ENTRIES_IN_PAGE = 1000

service = Service("FeedService")


@service.lookup
async def list_feed(call: Call, request: v1.ListFeedRequest) -> v1.ListFeedResponse:
    after, kinds = read_cursor(call.owner.name, request.after), read_kinds(request.kinds)
    size = paging.page_size(request.page_size, usual=_ENTRIES_IN_PAGE, most=_ENTRIES_IN_PAGE)
    page = await call.backend.store.feed.page(call.reader(), after, kinds, size)
    return v1.ListFeedResponse(**feed_fields(call.owner.name, page), more=page.more)


@service.stream
async def watch_feed(call: Call, request: v1.WatchFeedRequest) -> AsyncGenerator[bytes, None]:
    after, kinds = read_cursor(call.owner.name, request.after), read_kinds(request.kinds)
    async with aclosing(call.backend.store.feed.follow(call.reader(), after, kinds)) as pages:
        async for page in pages:
            yield v1.WatchFeedResponse(**feed_fields(call.owner.name, page)).SerializeToString()
