"""The feed of all your tables' and games' events."""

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
        games: bool = False,
        house: bool = False,
        table_id: str = "",
        game_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> AsyncGenerator[v1.FeedEntry, None]:
        """Yield each event of all your tables, once and in order, as it happens.

        The feed starts `after` a cursor, or at its oldest entry. `kinds` keeps only some events,
        such as "player_left". It reconnects by itself, until it or the client is closed. To resume
        later, save each entry's `cursor` together with what you did about that entry.

        With `games`, it also gives your games' events as a spectator sees them, or with `house` as
        the house does. Such an entry has a `game_id` and a `game_event`. `table_id` or `game_id`
        keeps only that one's events.
        """
        request = build(
            v1.WatchFeedRequest,
            after=after or "",
            kinds=kinds or (),
            games=games,
            house=house,
            table_id=table_id,
            game_id=game_id,
        )

        def entries(reply: v1.WatchFeedResponse) -> Iterator[v1.FeedEntry]:
            yield from reply.entries
            request.after = reply.cursor  # This cursor also skips the filtered-out entries.

        return self._runner.watch(Call(request, timeout, metadata), entries, lambda e: e.cursor)

    async def feed_page(
        self,
        *,
        after: str | None = None,
        kinds: str | Iterable[str] = (),
        games: bool = False,
        house: bool = False,
        table_id: str = "",
        game_id: str = "",
        page_size: int = 0,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.ListFeedResponse:
        """Get the feed's next `entries`, the `cursor` to resume from, and whether there is `more`.

        The filters are those of `feed`. The cursor advances even when they leave out every entry,
        so it does not expire.
        """
        request = build(
            v1.ListFeedRequest,
            after=after or "",
            kinds=kinds or (),
            games=games,
            house=house,
            table_id=table_id,
            game_id=game_id,
            page_size=page_size,
        )
        return await self._runner.run(Call(request, timeout, metadata), v1.ListFeedResponse)
