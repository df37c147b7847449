"""Reading one owner's things. Readers take turns too, and no more than so many may wait."""

import time
from collections import Counter
from typing import Any, Generic, NamedTuple, TypeVar

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_name
from croupier_server.store.database import COLUMNS, PATIENCE_SECONDS, Database, Row, unavailable
from croupier_server.store.scheduler import too_busy
from croupier_server.store.things import Kind, Stored
from croupier_server.turns import Turns

T = TypeVar("T")

_READS_AT_ONCE = 4
_OF_KIND = """owner = ? AND kind = ? AND deleted IS NULL AND (created, id) > (?, ?)
    ORDER BY created, id LIMIT ?"""
_WITH_PLAYER = """id IN (
    SELECT table_id FROM seatings WHERE owner = ? AND player_id = ? AND (created, table_id) > (?, ?)
    ORDER BY created, table_id LIMIT ?) ORDER BY created, id"""


class Listing(NamedTuple, Generic[T]):
    things: list[Stored[T]]
    damaged_ids: list[str]
    last: tuple[int, str] | None
    """If there are more: the creation time and id to go on from."""


class ReadQueue:
    def __init__(self, database: Database, max_queued: int) -> None:
        self._database, self._max_queued = database, max_queued
        self._turns = Turns(_READS_AT_ONCE)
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
        return await self._queue.query(self.owner, sql, *parameters)

    async def load(self, kind: Kind[T], thing_id: str) -> Stored[T]:
        kind.check_id(thing_id)
        # By id alone, so that no planner can prefer an index of all the owner's things.
        for row in await self._rows("id = ?", thing_id):
            if kind.is_live(row, self.owner):
                return kind.stored(row)
        raise kind.not_found("id", thing_id)

    async def find(self, kind: Kind[T], thing_id: str, key: str) -> Stored[T]:
        if bool(thing_id) == bool(key):
            raise Refusal(Reason.INVALID_REQUEST, f"Give either {kind.name}_id or key.")
        if thing_id:
            return await self.load(kind, thing_id)
        check_name("key", key)
        for row in await self._rows(
            "owner = ? AND kind = ? AND key = ?", self.owner, kind.name, key
        ):
            return kind.stored(row)
        raise kind.not_found("key", key)

    async def page(
        self, kind: Kind[T], after: tuple[int, str], size: int, player_id: str = ""
    ) -> Listing[T]:
        """The oldest things that come after a creation time and id, or those with that player."""
        where, among = (_WITH_PLAYER, player_id) if player_id else (_OF_KIND, kind.name)
        rows = await self._rows(where, self.owner, among, *after, size + 1)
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

    async def _rows(self, where: str, *parameters: Any) -> list[Row]:
        rows = await self.query(f"SELECT {COLUMNS} FROM things WHERE {where}", *parameters)
        return [Row(*row) for row in rows]
