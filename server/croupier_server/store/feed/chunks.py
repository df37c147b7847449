"""What the feed stores, and places in it."""

from hashlib import blake2s
from typing import NamedTuple

from croupier_server.store import records
from croupier_server.store.database import Queries


class Change(NamedTuple):
    """The events of one change to one table."""

    table_id: str
    request_id: str
    last_number: int
    time: int
    record: bytes
    round: int


CHUNK = records.Reader(list[Change])


class Cursor(NamedTuple):
    position: int = 0
    time: int = 0
    """The chunk's, which tells it from another that took its position after a restore."""
    changes: int = 0
    events: int = 0
    """How many whole changes of the chunk, and events of the next, are past. Neither: all are."""

    @property
    def is_inside(self) -> bool:
        return bool(self.changes or self.events)


def topic(owner: str) -> str:
    """What to announce, in place of a thing's id, when an owner's feed has grown."""
    return blake2s(owner.encode(), digest_size=16).hexdigest()


async def has_unnumbered(database: Queries, owner: str) -> bool:
    sql = "SELECT 1 FROM feed WHERE owner = ? AND position < 0 LIMIT 1"
    return bool(await database.query(sql, owner))
