"""Reading one owner's things. Owners take turns, at the database and on the event loop."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any, TypeVar

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_name
from croupier_server.quotas.fair_queue import FairSemaphore
from croupier_server.quotas.owners import OwnerQuota
from croupier_server.quotas.players import PlayerQuota
from croupier_server.store.backends import feed_sql, thing_sql
from croupier_server.store.backends.database import Database
from croupier_server.store.backends.rows import ThingRow
from croupier_server.store.backends.thing_sql import ListPlace, Selection
from croupier_server.store.clock import PATIENCE_SECONDS
from croupier_server.store.failures import unavailable
from croupier_server.store.kinds.kind import Kind, Stored
from croupier_server.store.reading.numbering import FeedNumbering

T = TypeVar("T")

_QUERIES_AT_ONCE = 4
"""Each takes a connection on PostgreSQL. A few are enough to keep one event loop busy."""
_ROWS_AT_ONCE = 20
"""A game's record can take 200 KB, so a list reads only this many at a time."""


class ReadQueue:
    def __init__(self, database: Database) -> None:
        self._database, self._is_failing = database, False
        self._connections, self.feeds = FairSemaphore(_QUERIES_AT_ONCE), FeedNumbering(database)

    async def query(self, owner: str, since: float, sql: str, *parameters: Any) -> list[Any]:
        async with self._connections.take(owner):
            # The reads in a long queue are refused only if the database has stopped answering.
            if self._is_failing and time.monotonic() - since > PATIENCE_SECONDS:
                raise unavailable()
            try:
                rows = await self._database.query(sql, *parameters)
            except Refusal:
                self._is_failing = True
                raise
        self._is_failing = False
        return rows


class Reader:
    def __init__(
        self,
        queue: ReadQueue,
        owner: str,
        quota: OwnerQuota,
        player: PlayerQuota | None,
        after: int,
    ) -> None:
        self._queue, self._quota = queue, quota
        self._players_lock = player.reading if player else nullcontext()
        self.after = after
        """The caller may be given only the first event, and those after this one."""
        self._waiting_since = time.monotonic()
        self.owner = owner

    @asynccontextmanager
    async def permit(self) -> AsyncIterator[None]:
        """Wait to be one of the owner's few reads under way. Keep it until the reply is built."""
        self._waiting_since = time.monotonic()
        async with self._players_lock, self._quota.reading:
            await self._quota.turn()
            yield

    async def query(self, sql: str, *parameters: Any) -> list[Any]:
        """Run a back end's statement, and return in the owner's turn, ready to decode the rows."""
        rows = await self._queue.query(self.owner, self._waiting_since, sql, *parameters)
        await self._quota.turn()
        return rows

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

    async def rows(
        self, kind: Kind[T], selection: Selection, after: ListPlace
    ) -> AsyncGenerator[ThingRow, None]:
        """Yield the things of a list that come after that place."""
        while True:
            rows = await thing_sql.listed(
                self, self.owner, kind.name, selection, after, _ROWS_AT_ONCE
            )
            for row in rows:
                yield row
                await self._quota.turn()
            if len(rows) < _ROWS_AT_ONCE:
                return
            after = selection.place_of(rows[-1])
