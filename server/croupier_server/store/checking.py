"""Reading every record, to find the damaged ones before a caller does."""

from collections.abc import Iterator
from contextlib import contextmanager

from croupier_server.domain.errors import Refusal
from croupier_server.store.backends import event_sql, feed_sql, schema, thing_sql
from croupier_server.store.backends.database import Database
from croupier_server.store.backends.rows import ThingRow
from croupier_server.store.chunks import CHUNK
from croupier_server.store.kinds import KINDS
from croupier_server.store.kinds.journaled import JournaledKind

_ROWS_AT_ONCE = 1000


async def unreadable_records(database: Database) -> list[str]:
    """A sentence for each record that cannot be read. The database may have an older schema."""
    problems: list[str] = []
    after = ""
    while things := await thing_sql.after_id(database, after, _ROWS_AT_ONCE):
        after = things[-1].id
        for thing in things:
            await _check_thing(database, thing, problems)
    if "feed" in schema.tables(database.schema_version):
        for owner in await thing_sql.owners_with_things(database):
            await _check_feed(database, owner, problems)
    return problems


async def _check_thing(database: Database, thing: ThingRow, problems: list[str]) -> None:
    kind, after = KINDS.get(thing.kind), 0
    if kind and thing.deleted is None:
        with _noting(problems):
            kind.stored(thing)
    if isinstance(kind, JournaledKind):
        while rows := await event_sql.of_thing(database, thing.id, after, _ROWS_AT_ONCE):
            after = rows[-1].last_number
            for row in rows:
                with _noting(problems):
                    kind.logged_events(row)


async def _check_feed(database: Database, owner: str, problems: list[str]) -> None:
    position = feed_sql.LOWEST_POSITION
    while chunks := await feed_sql.chunks_from(database, owner, position, _ROWS_AT_ONCE):
        position = chunks[-1].position + 1
        for chunk in chunks:
            if chunk.record:
                with _noting(problems):
                    CHUNK.decode(chunk.record, f"chunk {chunk.position} of the feed of {owner}")


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        problems.append(refusal.message)
