"""The shared store: any number of servers, kept in step by row locks and NOTIFY."""

import asyncio
import hashlib
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import psycopg
from psycopg import errors

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store import postgres_database
from croupier_server.store.interface import Rows, Store, Work
from croupier_server.store.postgres_database import Connection

T = TypeVar("T")

CONNECTIONS = 8
"""Each server holds up to this many, and one more that listens."""

_CHANNEL = "croupier_events"
_ATTEMPTS = 5
_RELISTEN_SECONDS = 0.25


class _Session:
    def __init__(self, connection: Connection, *, writing: bool) -> None:
        self._connection = connection
        self.for_update = " FOR UPDATE" if writing else ""

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows:
        return self._connection.execute(sql.replace("?", "%s").encode(), parameters)

    def lock(self, name: bytes) -> None:
        number = int.from_bytes(hashlib.sha256(name).digest()[:8], signed=True)
        self.execute("SELECT pg_advisory_xact_lock(?)", (number,))

    def announce(self, table_id: str) -> None:
        self.execute("SELECT pg_notify(?, ?)", (_CHANNEL, table_id))


class PostgresStore(Store):
    """Work runs in threads, each with one connection that it opens again when it breaks."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self._info = postgres_database.conninfo(url)
        postgres_database.prepare(self._info)
        self._threads = ThreadPoolExecutor(CONNECTIONS, "postgres")
        self._connections: dict[int, Connection] = {}
        self._loop = asyncio.get_running_loop()
        self._listening = self._loop.create_task(self._listen())

    async def read(self, work: Work[T]) -> T:
        return await self._loop.run_in_executor(self._threads, self._run, work, False)

    def write(self, work: Work[T]) -> "asyncio.Future[T]":
        return self._loop.run_in_executor(self._threads, self._run, work, True)

    async def close(self) -> None:
        self._listening.cancel()
        await asyncio.wait([self._listening])
        await asyncio.to_thread(self._threads.shutdown)
        for connection in self._connections.values():
            connection.close()

    def _run(self, work: Work[T], writing: bool) -> T:
        try:
            connection, result = self._run_up_to_commit(work, writing)
            # A failed commit is never tried again here: it may have gone through.
            connection.commit()
        except errors.DiskFull as error:
            raise Refusal(
                Reason.STORAGE_FULL,
                "The database's disk is full, so nothing was changed; retry when there is room.",
            ) from error
        except (errors.DataCorrupted, errors.IndexCorrupted) as error:
            raise Refusal(
                Reason.STORAGE_DAMAGED, "The database is damaged; restore it from a backup."
            ) from error
        except (psycopg.OperationalError, psycopg.InternalError) as error:
            raise Refusal(
                Reason.STORAGE_UNAVAILABLE,
                "The database is not answering; retry with the same request id.",
            ) from error
        return result

    def _run_up_to_commit(self, work: Work[T], writing: bool) -> tuple[Connection, T]:
        """Start again after a deadlock, or on finding that the connection has died."""
        attempts_left = _ATTEMPTS
        while True:
            attempts_left -= 1
            connection = self._connection()
            try:
                if writing:
                    connection.execute("BEGIN")
                return connection, work(_Session(connection, writing=writing))
            except Exception as error:
                with suppress(psycopg.Error):
                    connection.rollback()
                if isinstance(error, errors.ReadOnlySqlTransaction):
                    connection.close()  # a failover has left it on a standby
                passing = connection.closed or isinstance(error, errors.DeadlockDetected)
                if not (passing and attempts_left):
                    raise

    def _connection(self) -> Connection:
        thread = threading.get_ident()
        if thread not in self._connections or self._connections[thread].closed:
            self._connections[thread] = postgres_database.connect(self._info)
        return self._connections[thread]

    async def _listen(self) -> None:
        while True:
            with suppress(psycopg.Error):
                connecting = psycopg.AsyncConnection.connect(self._info, autocommit=True)
                async with await connecting as connection:
                    await connection.execute(f"LISTEN {_CHANNEL}".encode())
                    self.signals.wake_all()  # for whatever was announced while nobody listened
                    async for notice in connection.notifies():
                        self.signals.wake(notice.payload)
            await asyncio.sleep(_RELISTEN_SECONDS)
