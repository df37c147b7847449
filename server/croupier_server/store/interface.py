"""What the rest of the server needs from a database."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class CannotOpen(Exception):
    """A database that must not be used, with one line that says why."""


def now() -> int:
    """Unix milliseconds."""
    return time.time_ns() // 1_000_000


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...


class Session(Protocol):
    """One connection, in the SQL that both databases share, with `?` for each parameter."""

    for_update: str
    """Ends a SELECT whose rows nobody else may change before this transaction does."""

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Rows: ...

    def lock(self, name: bytes) -> None:
        """Wait for any other transaction that has locked this name, and hold it to the end."""

    def announce(self, table_id: str) -> None:
        """Wake the table's watchers, on every server, if this transaction commits."""


Work = Callable[[Session], T]
"""It may be run again after a conflict, so it must have no effect outside its session."""


class Signals:
    """Tells watchers that there may be new events. It queues nothing: they read the store."""

    def __init__(self) -> None:
        self._watchers: dict[str, set[asyncio.Event]] = {}

    @contextmanager
    def watching(self, table_id: str) -> Iterator[asyncio.Event]:
        changed = asyncio.Event()
        watchers = self._watchers.setdefault(table_id, set())
        watchers.add(changed)
        try:
            yield changed
        finally:
            watchers.remove(changed)
            if not watchers:
                del self._watchers[table_id]

    def wake(self, table_id: str) -> None:
        for changed in self._watchers.get(table_id, ()):
            changed.set()

    def wake_all(self) -> None:
        for table_id in self._watchers:
            self.wake(table_id)


class Store(ABC):
    """A database's own failures come out as refusals with a STORAGE_ reason."""

    def __init__(self) -> None:
        self.signals = Signals()

    @abstractmethod
    async def read(self, work: Work[T]) -> T:
        """Run work that changes nothing, on committed data."""

    @abstractmethod
    def write(self, work: Work[T]) -> "asyncio.Future[T]":
        """Run work whole or not at all. The result comes only when the change is on disk."""

    @abstractmethod
    async def close(self) -> None:
        """Finish the writes that are queued, and disconnect."""
