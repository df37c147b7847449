"""Reading one owner's things. Owners take turns, and each may have only so many reads waiting."""

import time
from collections import Counter
from typing import Any, Generic, NamedTuple, TypeVar

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_name
from croupier_server.store.backends import feed_sql, thing_sql
from croupier_server.store.backends.database import Database
from croupier_server.store.backends.thing_sql import ListPlace
from croupier_server.store.clock import PATIENCE_SECONDS
from croupier_server.store.failures import too_busy, unavailable
from croupier_server.store.kinds.kind import Kind, Stored
from croupier_server.store.reading.numbering import FeedNumbering
from croupier_server.turns import Turns

T = TypeVar("T")

_READS_AT_ONCE = 4
"""Each takes a connection on PostgreSQL. A few are enough to keep one event loop busy."""


class Listing(NamedTuple, Generic[T]):
    things: list[Stored[T]]
    damaged_ids: list[str]
    last: ListPlace | None
    """The place to go on from, if there are more."""


class ReadQueue:
    def __init__(self, database: Database, max_queued: int) -> None:
        self._database, self._max_queued = database, max_queued
        self._turns, self.feeds = Turns(_READS_AT_ONCE), FeedNumbering(database)
        self._waiting: Counter[str] = Counter()

    def check_room(self, owner: str) -> None:
        if self._waiting[owner] >= self._max_queued:
            raise too_busy(self._max_queued)

    async def query(self, owner: str, sql: str, *parameters: Any) -> list[Any]:
        arrived = time.monotonic()
        self._waiting[owner] += 1
        try:
            async with self._turns.take(owner):
                if time.monotonic() - arrived > PATIENCE_SECONDS:
                    raise unavailable()
                return await self._database.query(sql, *parameters)
        finally:
            self._waiting[owner] -= 1


class Reader:
    def __init__(self, queue: ReadQueue, owner: str) -> None:
        self._queue = queue
        self.owner = owner

    async def query(self, sql: str, *parameters: Any) -> list[Any]:
        """Run a back end's statement in this owner's turn."""
        return await self._queue.query(self.owner, sql, *parameters)

    async def number_feed(self) -> None:
        if await feed_sql.has_unnumbered(self, self.owner):
            await self._queue.feeds.number(self.owner)

    async def load(self, kind: Kind[T], thing_id: str) -> Stored[T]:
        kind.check_id(thing_id)
        for row in await thing_sql.with_id(self, thing_id):
            if kind.is_live(row, self.owner):
                return kind.stored(row)
        raise kind.not_found("id", thing_id)

    async def find(self, kind: Kind[T], thing_id: str, key: str) -> Stored[T]:
        if bool(thing_id) == bool(key):
            raise Refusal(Reason.INVALID_REQUEST, f"Give either {kind.name}_id or key.")
        if thing_id:
            return await self.load(kind, thing_id)
        check_name("key", key)
        for row in await thing_sql.with_key(self, self.owner, kind.name, key):
            return kind.stored(row)
        raise kind.not_found("key", key)

    async def page(
        self, kind: Kind[T], after: ListPlace, size: int, player_id: str = ""
    ) -> Listing[T]:
        """The oldest things after that place: all of the kind, or the tables with that player."""
        if player_id:
            rows = await thing_sql.oldest_with_player(self, self.owner, player_id, after, size + 1)
        else:
            rows = await thing_sql.oldest(self, self.owner, kind.name, after, size + 1)
        things, damaged_ids = [], []
        for row in rows[:size]:
            try:
                things.append(kind.stored(row))
            except Refusal as refusal:
                if refusal.reason is not Reason.STORAGE_DAMAGED:
                    raise
                damaged_ids.append(row.id)
        last = (rows[size - 1].created, rows[size - 1].id) if len(rows) > size else None
        return Listing(things, damaged_ids, last)
