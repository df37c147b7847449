"""Batches on PostgreSQL: one round trip locks and reads, and another writes and commits."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from typing import Any

from psycopg import errors

from croupier_server.domain.errors import Refusal
from croupier_server.store.database import (
    COLUMNS,
    Database,
    Found,
    Row,
    Wanted,
    Write,
    Writes,
    unavailable,
)
from croupier_server.store.postgres import setup
from croupier_server.store.postgres.connections import (
    USUAL_LOCK_TIMEOUT,
    Connection,
    Connections,
    in_dialect,
)
from croupier_server.store.postgres.notices import Notices
from croupier_server.store.sqlite.file import APPLICATION_ID

_COMMIT_SECONDS = 60
"""Callers stop waiting sooner. A commit that waits for a standby keeps its process even when its
connection is closed, so hanging up early would only use up the database's connections."""

_CHUNKS_AT_ONCE = 1000

_SHORT_WAIT = "SET LOCAL lock_timeout = '100ms'"
_WAIT_FOR_THING = "SELECT FROM things WHERE id = %s FOR UPDATE"
_WAIT_FOR_NAME = "SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))"
# PostgreSQL's own limit on idle transactions does not run in or after a pipeline, so a server that
# froze there would keep its locks for ever. Whoever waits for them ends its sessions instead.
_END_FROZEN_SESSIONS = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE (datname, usename, application_name)
        = (current_database(), session_user, current_setting('application_name'))
    AND xact_start IS NOT NULL AND wait_event IN ('ClientRead', 'ClientWrite')
    AND state_change < now() - interval '10 seconds'"""

# A row that is locked comes back with only its id, and one that is missing not at all.
_LOCK_THINGS = f"""
    SELECT wanted.id, thing.* FROM unnest(%b::text[], %b::text[]) AS wanted (owner, id)
    LEFT JOIN LATERAL (
        SELECT {COLUMNS} FROM things WHERE id = wanted.id AND owner = wanted.owner
        FOR UPDATE SKIP LOCKED
    ) AS thing ON true
    WHERE thing.id IS NOT NULL OR wanted.owner = (SELECT owner FROM things WHERE id = wanted.id)"""
_LOCK_NAMES = """
    SELECT name FROM unnest(%b::text[]) AS name
    WHERE NOT pg_try_advisory_xact_lock(hashtextextended(name, 0))"""
# A commit that was interrupted while it waited for a standby can be seen, and yet be lost in a
# failover. Locking its reply is a write, which makes our own commit wait for that standby.
_REQUESTS = """
    SELECT scope, fingerprint, reply FROM requests WHERE scope = ANY(%b::bytea[]) FOR KEY SHARE"""

_FREE_SLOT = f"""(SELECT slot FROM generate_series(0, 999) AS slot
    WHERE pg_try_advisory_xact_lock({APPLICATION_ID}, slot) LIMIT 1)"""
_WRITES = {
    Write.SAVE: """
        UPDATE things SET changed = new.changed, version = new.version,
            deadline = nullif(new.deadline, 0), record = new.record
        FROM unnest(%b::text[], %b::bigint[], %b::bigint[], %b::bigint[], %b::bytea[])
            AS new (id, changed, version, deadline, record)
        WHERE things.id = new.id""",
    Write.DELETE: """
        UPDATE things SET deleted = gone.time, version = version + 1, key = NULL, deadline = NULL,
            record = ''
        FROM unnest(%b::text[], %b::bigint[]) AS gone (id, time) WHERE things.id = gone.id""",
    Write.CREATE: f"""
        INSERT INTO things ({COLUMNS})
        SELECT id, owner, kind, nullif(key, ''), created, changed, 1, nullif(deadline, 0), NULL,
            record
        FROM unnest(%b::text[], %b::text[], %b::text[], %b::text[], %b::bigint[], %b::bigint[],
            %b::bigint[], %b::bytea[])
            AS new (id, owner, kind, key, created, changed, deadline, record)""",
    Write.LOG: """
        INSERT INTO events
        SELECT * FROM unnest(%b::text[], %b::bigint[], %b::bigint[], %b::bytea[], %b::bigint[])""",
    Write.FEED: """
        INSERT INTO feed SELECT owner, nextval('unnumbered'), time, record
        FROM unnest(%b::text[], %b::bigint[], %b::bytea[]) AS new (owner, time, record)""",
    Write.REMEMBER: """
        INSERT INTO requests
        SELECT * FROM unnest(%b::bytea[], %b::bytea[], %b::bigint[], %b::bytea[])""",
    Write.RELEASE: "DELETE FROM holdings WHERE hand_id = ANY(%b::text[])",
    Write.HOLD: "INSERT INTO holdings SELECT * FROM unnest(%b::text[], %b::text[])",
    Write.UNSEAT: "DELETE FROM seatings WHERE table_id = ANY(%b::text[])",
    Write.SEAT: """
        INSERT INTO seatings
        SELECT * FROM unnest(%b::text[], %b::text[], %b::bigint[], %b::text[])""",
    Write.COUNT: f"""
        INSERT INTO counts
        SELECT owner, {_FREE_SLOT}, things
        FROM unnest(%b::text[], %b::bigint[]) AS more (owner, things)
        ON CONFLICT (owner, slot) DO UPDATE SET things = counts.things + excluded.things""",
}

# The sequence hands out its numbers before commits end, so a reader that went by those would skip a
# slow commit. They only say in which order to number the chunks that have committed.
_NUMBER_FEED = f"""
    UPDATE feed SET position = waiting.place + (
        SELECT greatest(max(position), 0) FROM feed WHERE owner = %(owner)s)
    FROM (
        SELECT position, row_number() OVER (ORDER BY position) AS place FROM feed
        WHERE owner = %(owner)s AND position < 0 ORDER BY position LIMIT {_CHUNKS_AT_ONCE}
    ) AS waiting
    WHERE feed.owner = %(owner)s AND feed.position = waiting.position"""


class _Session:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._begun = False

    async def query(self, sql: str, *parameters: Any) -> list[Any]:
        with self._connection.within():
            return await (await self._connection.execute(in_dialect(sql), parameters)).fetchall()

    async def lock(self, wanted: Wanted) -> Found:
        if wanted.wait_for:
            await self._wait_for(wanted.wait_for, is_thing=wanted.wait_for not in wanted.names)
        with self._connection.within():
            async with self._connection.pipeline():
                await self._begin()
                things = await self._send(_LOCK_THINGS, wanted.things)
                names = await self._send(_LOCK_NAMES, [(name,) for name in wanted.names])
                # A statement of its own, to see all that was committed before the locks came.
                requests = await self._send(_REQUESTS, [(scope,) for scope in wanted.requests])
        found = Found()
        for thing_id, *row in await things.fetchall() if things else ():
            if row[0]:
                found.rows[thing_id] = Row._make(row)
            else:
                found.busy.add(thing_id)
        found.busy.update(name for (name,) in (await names.fetchall() if names else ()))
        for scope, fingerprint, reply in await requests.fetchall() if requests else ():
            found.requests[scope] = fingerprint, reply
        return found

    async def commit(self, writes: Writes) -> None:
        with self._connection.within(_COMMIT_SECONDS):
            async with self._connection.pipeline():
                for write, sql in _WRITES.items():
                    await self._send(sql, writes.get(write, ()))
                await self._connection.execute("COMMIT")

    async def _begin(self) -> None:
        if not self._begun:
            self._begun = True
            await self._connection.execute("BEGIN")

    async def _wait_for(self, name: str, *, is_thing: bool) -> None:
        execute = self._connection.execute
        with self._connection.within():
            await self._begin()
            await execute(_SHORT_WAIT)
            try:
                await execute(_WAIT_FOR_THING if is_thing else _WAIT_FOR_NAME, (name,))
                await execute(USUAL_LOCK_TIMEOUT)
            except errors.LockNotAvailable:
                await execute("ROLLBACK AND CHAIN")
                await execute(_END_FROZEN_SESSIONS)

    async def _send(self, sql: str, rows: Collection[tuple[Any, ...]]) -> Any:
        """Run a statement that takes an array for each column, unless there are no rows."""
        if not rows:
            return None
        columns = [list(column) for column in zip(*rows, strict=True)]
        return await self._connection.execute(sql.encode(), columns, prepare=True, binary=True)


class PostgresDatabase(Database):
    poll_seconds = 1
    batches_at_once = 3

    def __init__(self, url: str) -> None:
        setup.prepare(url)
        self._connections = Connections(url)
        self._notices = Notices(self._connections)

    @asynccontextmanager
    async def session(self) -> AsyncIterator[_Session]:
        async with self._connections.borrow() as connection:
            yield _Session(connection)

    async def query(self, sql: str, *parameters: Any) -> list[Any]:
        async with self.session() as session:
            return await session.query(sql, *parameters)

    async def execute(self, sql: str, *parameters: Any) -> int:
        async with self._connections.borrow() as connection:
            with connection.within(_COMMIT_SECONDS):
                return (await connection.execute(in_dialect(sql), parameters)).rowcount

    async def number_feed(self, owner: str) -> None:
        async with self._connections.borrow() as connection:
            while True:
                # The commit is sent with the rest, so the lock is soon let go.
                with connection.within(_COMMIT_SECONDS):
                    async with connection.pipeline():
                        await connection.execute("BEGIN")
                        await connection.execute(_WAIT_FOR_NAME, (f"feed {owner}",))
                        numbered = await connection.execute(_NUMBER_FEED.encode(), {"owner": owner})
                        await connection.execute("COMMIT")
                if numbered.rowcount < _CHUNKS_AT_ONCE:
                    return

    async def check(self) -> None:
        try:
            if await self.query("SHOW transaction_read_only") != [("off",)]:
                raise unavailable("The database is no longer the primary")
        except Refusal:
            self._connections.cut_all()  # new ones will look for the primary
            raise

    def announce(self, thing_ids: Collection[str]) -> None:
        self._notices.announce(thing_ids)

    async def listen(self, heard: Callable[[Collection[str]], None]) -> None:
        await self._notices.listen(heard)

    async def close(self) -> None:
        await self._connections.close()
