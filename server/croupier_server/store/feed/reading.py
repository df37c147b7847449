"""Listing the feed, and following it."""

import asyncio
import time
from collections.abc import AsyncGenerator, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.journal import Event
from croupier_server.store.database import PATIENCE_SECONDS, Database, unavailable
from croupier_server.store.feed.chunks import CHUNK, Cursor, has_unnumbered, topic
from croupier_server.store.journal import LoggedEvent, decode_row
from croupier_server.store.reading import Reader
from croupier_server.store.things import TABLE
from croupier_server.store.watching import Watchers
from croupier_server.turns import Turns

_CHUNKS_IN_PAGE = 500
_BYTES_IN_PAGE = 64 * 1024
_ENTRIES_IN_REPLY = 200
_NUMBERINGS_AT_ONCE = 2
_PAUSE_SECONDS = 0.02
"""A watcher that has caught up waits this long, so that under load each read finds plenty."""
_POLL_SECONDS = 1
_IDLE_REPLY_SECONDS = 25

Kinds = Collection[type[Event]]


class Entry(NamedTuple):
    cursor: Cursor
    table_id: str
    request_id: str
    event: LoggedEvent


class FeedPage(NamedTuple):
    entries: list[Entry]
    cursor: Cursor
    more: bool


def not_from_this_feed() -> Refusal:
    return Refusal(
        Reason.INVALID_CURSOR,
        "That cursor is not from this feed, or is past its end; start again without one.",
    )


class Feed:
    def __init__(self, database: Database, watchers: Watchers) -> None:
        self._database, self._watchers = database, watchers
        self._numbering: dict[str, asyncio.Task[None]] = {}
        self._turns = Turns(_NUMBERINGS_AT_ONCE)

    async def page(self, reader: Reader, after: Cursor | None, kinds: Kinds, size: int) -> FeedPage:
        """It has every change that had committed when it was asked for, or else says `more`."""
        if await has_unnumbered(reader, reader.owner):
            await self._number(reader.owner)
        cursor, last, more = await _extent(reader, after)
        entries: list[Entry] = []
        for chunk in await _chunks(reader, cursor, last):
            for entry in _entries(*chunk, cursor):
                if type(entry.event.event) in kinds:
                    if len(entries) == size:
                        return FeedPage(entries, entries[-1].cursor, True)
                    entries.append(entry)
            cursor = Cursor(*chunk[:2])
        return FeedPage(entries, cursor, more)

    async def follow(
        self, reader: Reader, after: Cursor | None, kinds: Kinds
    ) -> AsyncGenerator[FeedPage, None]:
        idle_reply_due = 0.0
        with self._watchers.joining(topic(reader.owner)) as audience:
            while True:
                await self._watchers.pacer.turn(reader.owner)
                wakings = audience.wakings
                page = await self.page(reader, after, kinds, _ENTRIES_IN_REPLY)
                if page.cursor != after or time.monotonic() > idle_reply_due:
                    idle_reply_due = time.monotonic() + _IDLE_REPLY_SECONDS
                    yield page
                after = page.cursor
                if page.more:
                    await self._watchers.pace_catching_up(reader.owner)
                    continue
                await asyncio.sleep(_PAUSE_SECONDS)
                with suppress(TimeoutError):  # an announcement can be lost
                    await asyncio.wait_for(audience.woken_since(wakings), _POLL_SECONDS)

    async def _number(self, owner: str) -> None:
        """Readers share a numbering, but not one that began before they came and may miss some."""
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                if earlier := self._numbering.get(owner):
                    await asyncio.wait([earlier])
                if owner not in self._numbering:
                    self._numbering[owner] = asyncio.create_task(self._number_all(owner))
                await asyncio.shield(self._numbering[owner])
        except TimeoutError:
            raise unavailable() from None

    async def _number_all(self, owner: str) -> None:
        try:
            async with self._turns.take(owner):
                await self._database.number_feed(owner)
        finally:
            del self._numbering[owner]


async def _extent(reader: Reader, after: Cursor | None) -> tuple[Cursor, int, bool]:
    """Where the page starts, the position of its last chunk, and whether there are more."""
    chunks = await reader.query(
        "SELECT position, time, length(record) FROM feed WHERE owner = ? AND position >= ? "
        "ORDER BY position LIMIT ?",
        *(reader.owner, after.position if after else 0, _CHUNKS_IN_PAGE),
    )
    cursor = _checked(after, *chunks[0]) if chunks else after or Cursor()
    if cursor.position and not chunks:
        raise not_from_this_feed()
    last, room = cursor.position, _BYTES_IN_PAGE
    for position, _, size in chunks:
        if room <= 0:
            return cursor, last, True
        if position > cursor.position or cursor.is_inside:
            last, room = position, room - size
    return cursor, last, len(chunks) == _CHUNKS_IN_PAGE


def _checked(after: Cursor | None, position: int, time: int, size: int) -> Cursor:
    """Where to start, given the first chunk that is at or past the cursor."""
    # Pruning empties its last chunk and leaves it, so that the numbers go on from there.
    earliest = Cursor(position - 1) if size else Cursor(position, time)
    if after is None:
        return earliest
    if after.position - after.is_inside < earliest.position:
        raise _expired()
    if after.position == position and after.time != time:
        raise not_from_this_feed()
    return after


async def _chunks(reader: Reader, cursor: Cursor, last: int) -> list[tuple[int, int, bytes]]:
    first = cursor.position if cursor.is_inside else cursor.position + 1
    if first > last:
        return []
    chunks = await reader.query(
        "SELECT position, time, record FROM feed WHERE owner = ? AND position BETWEEN ? AND ? "
        "ORDER BY position",
        *(reader.owner, first, last),
    )
    if len(chunks) <= last - first or not chunks[0][2]:
        raise _expired()  # pruning has just caught up with this reader
    return chunks


def _entries(position: int, time: int, record: bytes, after: Cursor) -> Iterator[Entry]:
    changes = CHUNK.decode(record, f"chunk {position} of the feed")
    start = (after.changes, after.events) if after.position == position else (0, 0)
    for index in range(start[0], len(changes)):
        table_id, request_id, last_number, made, events_record, round_after = changes[index]
        events = decode_row(TABLE, table_id, last_number, made, events_record, round_after)
        for count, event in enumerate(events, start=1):
            if (index, count) > start:
                is_last = (index + 1, count) == (len(changes), len(events))
                cursor = Cursor(position, time) if is_last else Cursor(position, time, index, count)
                yield Entry(cursor, table_id, request_id, event)


def _expired() -> Refusal:
    return Refusal(
        Reason.CURSOR_EXPIRED,
        "Entries after that cursor were over seven days old, and are gone; "
        "start again without one.",
    )
