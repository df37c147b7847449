"""The embedded store: one writer commits all that is queued.

Commands run on the event loop, since they take microseconds and a thread would fight it for the
interpreter. Only the commit, which waits for the disk, runs in a thread; meanwhile the next batch
gathers, so that one fsync serves many callers with no timer.
"""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store import sqlite_file
from croupier_server.store.interface import Store, Work

T = TypeVar("T")
_Command = tuple[Work[Any], asyncio.Future[Any]]

_LARGEST_BATCH = 256
_LOCK_ATTEMPTS = 500
_LOCK_RETRY_SECONDS = 0.01
_OTHER_WRITERS_POLL_SECONDS = 0.1


class _Session:
    for_update = ""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute: Callable[..., sqlite3.Cursor] = connection.execute
        self.announced: list[str] = []

    def lock(self, name: bytes) -> None:
        """There is one writer at a time, so everything is locked already."""

    def announce(self, table_id: str) -> None:
        self.announced.append(table_id)


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._writer = sqlite_file.open_for_writing(path)
        self._writer.execute("PRAGMA busy_timeout = 0")
        self._writer.execute("PRAGMA temp_store = MEMORY")
        self._writer.execute("PRAGMA cache_size = -65536")
        self._writer.execute("PRAGMA wal_autocheckpoint = 8000")
        self._reader = sqlite_file.connect(path)
        self._reader.execute("PRAGMA query_only = ON")
        self._writing, self._reading = _Session(self._writer), _Session(self._reader)
        self._committer = ThreadPoolExecutor(1, "commit")
        self._loop = asyncio.get_running_loop()
        self._queue: list[_Command] = []
        self._draining: asyncio.Task[None] | None = None
        self._data_version, self._poll_missed = 0, False
        self._polling = self._loop.create_task(self._poll())

    async def read(self, work: Work[T]) -> T:
        try:
            return work(self._reading)
        except sqlite3.Error as error:
            raise _explained(error) from error

    def write(self, work: Work[T]) -> "asyncio.Future[T]":
        result: asyncio.Future[T] = self._loop.create_future()
        self._queue.append((work, result))
        if self._draining is None:
            self._draining = self._loop.create_task(self._drain())
        return result

    async def close(self) -> None:
        self._polling.cancel()
        if self._draining:
            await self._draining
        self._committer.shutdown()
        self._reader.close()
        self._writer.close()

    async def _drain(self) -> None:
        try:
            while self._queue:
                batch, self._queue = self._queue[:_LARGEST_BATCH], self._queue[_LARGEST_BATCH:]
                # Refusals wait for the commit too, since they may rest on changes in this batch.
                for (_, result), outcome in zip(batch, await self._commit(batch), strict=True):
                    if result.done():
                        continue
                    if isinstance(outcome, Exception):
                        result.set_exception(outcome)
                    else:
                        result.set_result(outcome)
        finally:
            self._draining = None

    async def _commit(self, batch: list[_Command]) -> list[object]:
        try:
            await self._begin()
            if self._poll_missed:
                self._notice_other_writers()
            outcomes = self._run_batch([work for work, _ in batch])
            await self._loop.run_in_executor(self._committer, self._writer.commit)
        except sqlite3.Error as error:
            self._writer.rollback()
            return [_explained(error) for _ in batch]
        for table_id in self._writing.announced:
            self.signals.wake(table_id)
        return outcomes

    async def _begin(self) -> None:
        """Another process may hold the lock, and SQLite's own waiting would stall the loop."""
        for attempts_left in reversed(range(_LOCK_ATTEMPTS)):
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if not (attempts_left and error.sqlite_errorname.startswith("SQLITE_BUSY")):
                    raise
            await asyncio.sleep(_LOCK_RETRY_SECONDS)

    def _run_batch(self, batch: list[Work[object]]) -> list[object]:
        """Each command's result or exception, with nothing left of those that failed.

        A refusal comes before any write, so commands need no savepoint of their own. In the rare
        case that one fails after writing, the batch starts again without it.
        """
        failures: dict[int, Exception] = {}
        outcomes: list[object] = []
        self._writing.announced.clear()
        while (place := len(outcomes)) < len(batch):
            changes = self._writer.total_changes
            try:
                outcomes.append(failures.get(place) or batch[place](self._writing))
            except sqlite3.Error:
                raise
            except Exception as error:
                outcomes.append(error)
                if self._writer.total_changes != changes:
                    self._writer.rollback()
                    self._writer.execute("BEGIN IMMEDIATE")
                    failures[place] = error
                    outcomes.clear()
        return outcomes

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(_OTHER_WRITERS_POLL_SECONDS)
            self._poll_missed = True  # while a batch has the connection, the next one looks
            if self._draining is None:
                with suppress(sqlite3.Error):
                    self._notice_other_writers()

    def _notice_other_writers(self) -> None:
        """Watchers also hear of moves made through another server on the same file."""
        self._poll_missed = False
        (version,) = self._writer.execute("PRAGMA data_version").fetchone()
        if version != self._data_version:
            self._data_version = version
            self.signals.wake_all()


def _explained(error: sqlite3.Error) -> Exception:
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_FULL":
        return Refusal(
            Reason.STORAGE_FULL,
            "The server's disk is full, so nothing was changed; retry when there is room.",
        )
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return Refusal(Reason.STORAGE_DAMAGED, "The database is damaged; restore it from a backup.")
    if name.startswith(("SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
        return Refusal(
            Reason.STORAGE_UNAVAILABLE,
            "The database file is locked, or its disk is failing or full; "
            "retry with the same request id.",
        )
    return error
