"""Statements on things, the tables that index them, and their request ids."""

from collections.abc import Collection
from typing import Any, NamedTuple

from croupier_server.domain.limits import MAX_NAME_CHARACTERS
from croupier_server.store.backends.database import Database, Queries, marks
from croupier_server.store.backends.rows import HoldingRow, ThingRow

COLUMNS = ", ".join(ThingRow._fields)

BY_KEY = "owner = ? AND kind = ? AND key BETWEEN ? AND ? ORDER BY key LIMIT ?"

ListPlace = tuple[int, str]
"""A place in a list: the creation time and id of the last thing listed, or 0 and its key."""


class Selection(NamedTuple):
    """Which things of a kind to list. At most one of these is set."""

    player_id: str = ""
    key_prefix: str = ""

    def place_of(self, row: ThingRow) -> ListPlace:
        return (0, row.key or "") if self.key_prefix else (row.created, row.id)


class Summary(NamedTuple):
    """A thing without its record."""

    id: str
    owner: str
    kind: str
    changed: int
    version: int
    size: int
    deleted: int | None


async def _things(db: Queries, where: str, *parameters: Any) -> list[ThingRow]:
    rows = await db.query(f"SELECT {COLUMNS} FROM things WHERE {where}", *parameters)
    return list(map(ThingRow._make, rows))


async def _summaries(db: Queries, where: str, *parameters: Any) -> list[Summary]:
    sql = f"SELECT {', '.join(Summary._fields)} FROM things WHERE {where}"
    return list(map(Summary._make, await db.query(sql, *parameters)))


async def with_id(db: Queries, thing_id: str) -> list[ThingRow]:
    """The caller checks the owner. In the SQL, that could make the planner choose a slow index."""
    return await _things(db, "id = ?", thing_id)


async def with_key(db: Queries, owner: str, kind: str, key: str) -> list[ThingRow]:
    return await _things(db, "owner = ? AND kind = ? AND key = ?", owner, kind, key)


async def listed(
    db: Queries, owner: str, kind: str, selection: Selection, after: ListPlace, most: int
) -> list[ThingRow]:
    """Read the next things of a list: by key if it has a prefix, and otherwise oldest first."""
    if prefix := selection.key_prefix:
        # BETWEEN includes its ends. A key can't hold U+0000, so the least key after the last one
        # listed is that key plus U+0001. The greatest with the prefix is padded with U+10FFFF.
        first, last = max(prefix, after[1] + "\x01"), prefix + "\U0010ffff" * MAX_NAME_CHARACTERS
        return await _things(db, BY_KEY, owner, kind, first, last, most)
    if selection.player_id:
        where = """id IN (SELECT table_id FROM seatings WHERE owner = ? AND player_id = ?
            AND (created, table_id) > (?, ?) ORDER BY created, table_id LIMIT ?)
            ORDER BY created, id"""
        return await _things(db, where, owner, selection.player_id, *after, most)
    where = """owner = ? AND kind = ? AND deleted IS NULL AND (created, id) > (?, ?)
        ORDER BY created, id LIMIT ?"""
    return await _things(db, where, owner, kind, *after, most)


async def after_id(db: Queries, thing_id: str, most: int) -> list[ThingRow]:
    """Read the next things by id. Sizes are left out, because an older schema lacks them."""
    sql = f"SELECT {COLUMNS.replace('size', '0')} FROM things WHERE id > ? ORDER BY id LIMIT ?"
    return list(map(ThingRow._make, await db.query(sql, thing_id, most)))


async def summaries_after_id(db: Queries, thing_id: str, most: int) -> list[Summary]:
    return await _summaries(db, "id > ? ORDER BY id LIMIT ?", thing_id, most)


async def summaries(db: Queries, ids: Collection[str]) -> list[Summary]:
    return await _summaries(db, f"id IN ({marks(ids)})", *ids)


async def due(db: Queries, time: int, most: int) -> list[Summary]:
    return await _summaries(db, "deadline <= ? ORDER BY deadline LIMIT ?", time, most)


async def deleted_before(db: Queries, time: int, most: int) -> list[Summary]:
    return await _summaries(db, "deleted < ? ORDER BY deleted LIMIT ?", time, most)


async def taken_keys(db: Queries, owner: str, kind: str, keys: Collection[str]) -> list[str]:
    sql = f"SELECT key FROM things WHERE owner = ? AND kind = ? AND key IN ({marks(keys)})"
    return [key for (key,) in await db.query(sql, owner, kind, *keys)]


async def stored_by(db: Queries, owner: str) -> tuple[int, int]:
    """How many things an owner has, and their bytes."""
    sql = "SELECT coalesce(sum(things), 0), coalesce(sum(bytes), 0) FROM counts WHERE owner = ?"
    [(things, size)] = await db.query(sql, owner)
    return int(things), int(size)


async def owners_with_things(db: Queries) -> list[str]:
    """Every owner that has ever created a thing."""
    return [owner for (owner,) in await db.query("SELECT DISTINCT owner FROM counts")]


async def holdings(db: Queries, deck_ids: Collection[str]) -> list[HoldingRow]:
    sql = f"SELECT deck_id, hand_id FROM holdings WHERE deck_id IN ({marks(deck_ids)})"
    return list(map(HoldingRow._make, await db.query(sql, *deck_ids)))


async def erase(db: Database, ids: Collection[str]) -> None:
    await db.execute(f"DELETE FROM holdings WHERE deck_id IN ({marks(ids)})", *ids)
    await db.execute(f"DELETE FROM arrivals WHERE thing_id IN ({marks(ids)})", *ids)
    await db.execute(f"DELETE FROM things WHERE id IN ({marks(ids)})", *ids)


async def erase_requests_before(db: Database, time: int, most: int) -> int:
    """Return how many were erased. A read comes first, so an idle server takes no write lock."""
    old = "SELECT scope FROM requests WHERE time < ? ORDER BY time LIMIT ?"
    if not await db.query(old, time, 1):
        return 0
    return await db.execute(f"DELETE FROM requests WHERE scope IN ({old})", time, most)
