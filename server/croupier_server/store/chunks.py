"""What the feed stores.

Each batch adds one *chunk* to each owner's feed, with a copy of the events of that owner's changes.
The feed therefore costs a move almost nothing, and outlives the tables.
"""

from hashlib import blake2s
from typing import NamedTuple

from croupier_server.store.backends.rows import EventRow
from croupier_server.store.records import RecordDecoder


class FeedChange(NamedTuple):
    """The events of one change. A chunk is a list of these, each stored by position."""

    thing_id: str
    request_id: str
    last_number: int
    time: int
    record: bytes
    round: int | None

    @classmethod
    def of(cls, row: EventRow, request_id: str) -> "FeedChange":
        return cls(row.thing_id, request_id, row.last_number, row.time, row.record, row.round)

    def row(self) -> EventRow:
        return EventRow(self.thing_id, self.last_number, self.time, self.record, self.round)


CHUNK = RecordDecoder(list[FeedChange])


def feed_topic(owner: str) -> str:
    """What is announced, in place of a thing's id, when an owner's feed has grown."""
    return blake2s(owner.encode(), digest_size=16).hexdigest()
