"""The feed of all your tables' events."""

from collections.abc import AsyncGenerator, Iterable, Iterator

from croupier import v1
from croupier._call import Call, Metadata
from croupier._requests import Seconds, build
from croupier.aio._caller import Caller


class FeedCalls(Caller):
    def feed(
        self,
        *,
        after: str | None = None,
        kinds: str | Iterable[str] = (),
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> AsyncGenerator[v1.FeedEntry, None]:
        """Each event of all your tables, once and in order, from a cursor or the oldest.

        `kinds` are such as "player_left". It follows on, and reconnects by itself, until it or the
        client is closed. Save an entry's `cursor` with what you did about it, to go on from there.
        """
        request = build(v1.WatchFeedRequest, after=after or "", kinds=kinds or ())

        def entries(reply: v1.WatchFeedResponse) -> Iterator[v1.FeedEntry]:
            yield from reply.entries
            request.after = reply.cursor  # which is also past what was left out

        return self._runner.watch(Call(request, timeout, metadata), entries, lambda e: e.cursor)

    async def feed_page(
        self,
        *,
        after: str | None = None,
        kinds: str | Iterable[str] = (),
        page_size: int = 0,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.ListFeedResponse:
        """The next `entries` of the feed, the `cursor` to go on from, and whether there is `more`.

        Its cursor moves on even when `kinds` leaves out every entry, so it does not grow old.
        """
        request = build(
            v1.ListFeedRequest, after=after or "", kinds=kinds or (), page_size=page_size
        )
        return await self._runner.run(Call(request, timeout, metadata), v1.ListFeedResponse)
