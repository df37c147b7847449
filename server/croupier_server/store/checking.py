"""Reading every record, to find the damaged ones before a caller does."""

from collections.abc import Callable
from typing import Any

from croupier_server.domain.errors import Refusal
from croupier_server.store.database import COLUMNS, Database, Row, marks
from croupier_server.store.feed.chunks import CHUNK
from croupier_server.store.journal import decode_row
from croupier_server.store.things import KINDS

_STEP = 1000
_KIND_OF_EVENT = "(SELECT kind FROM things WHERE id = table_id)"


async def unreadable_records(database: Database) -> list[str]:
    """A sentence for each."""
    return [
        *await _walk(database, f"{COLUMNS} FROM things", {"id": ""}, _read_thing),
        *await _walk(
            database,
            f"table_id, last_number, time, record, {_KIND_OF_EVENT} FROM events",
            {"table_id": "", "last_number": 0},
            _read_events,
        ),
        *await _walk(
            database, "owner, position, record FROM feed", {"owner": "", "position": 0}, _read_chunk
        ),
    ]


async def _walk(
    database: Database, selection: str, start: dict[str, Any], read: Callable[..., None]
) -> list[str]:
    """Go through a table by its key, whose columns come first and are those of `start`."""
    key, place, problems = ", ".join(start), tuple(start.values()), []
    sql = f"SELECT {selection} WHERE ({key}) > ({marks(start)}) ORDER BY {key} LIMIT {_STEP}"
    while rows := await database.query(sql, *place):
        place = rows[-1][: len(start)]
        for row in rows:
            try:
                read(*row)
            except Refusal as refusal:
                problems.append(refusal.message)
    return problems


def _read_thing(*columns: Any) -> None:
    row = Row(*columns)
    if row.deleted is None and row.kind in KINDS:
        KINDS[row.kind].stored(row)


def _read_events(thing_id: str, last_number: int, time: int, record: bytes, kind: str) -> None:
    if kind in KINDS:
        decode_row(KINDS[kind], thing_id, last_number, time, record)


def _read_chunk(owner: str, position: int, record: bytes) -> None:
    if record:
        CHUNK.decode(record, f"chunk {position} of the feed of {owner}")
