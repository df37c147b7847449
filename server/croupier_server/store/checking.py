"""Reading every record, to find the damaged ones before a caller does."""

from collections.abc import AsyncIterator

from croupier_server.domain.errors import Refusal
from croupier_server.store.database import COLUMNS, Database, Row
from croupier_server.store.journal import decode_row
from croupier_server.store.things import KINDS

_STEP = 1000


async def unreadable_records(database: Database) -> list[str]:
    """A sentence for each."""
    return [problem for part in (_things, _events) async for problem in part(database)]


async def _things(database: Database) -> AsyncIterator[str]:
    after = ""
    sql = f"SELECT {COLUMNS} FROM things WHERE id > ? ORDER BY id LIMIT ?"
    while rows := [Row(*row) for row in await database.query(sql, after, _STEP)]:
        after = rows[-1].id
        for row in rows:
            try:
                if row.deleted is None and row.kind in KINDS:
                    KINDS[row.kind].stored(row)
            except Refusal as refusal:
                yield refusal.message


async def _events(database: Database) -> AsyncIterator[str]:
    place = ("", 0)
    sql = (
        "SELECT table_id, last_number, time, record, (SELECT kind FROM things WHERE id = table_id) "
        "FROM events WHERE (table_id, last_number) > (?, ?) ORDER BY table_id, last_number LIMIT ?"
    )
    while logged := await database.query(sql, *place, _STEP):
        place = logged[-1][:2]
        for *columns, kind in logged:
            try:
                if kind in KINDS:
                    decode_row(KINDS[kind], *columns)
            except Refusal as refusal:
                yield refusal.message
