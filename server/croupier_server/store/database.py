"""What the store needs from a database. Its failures come out as refusals with a STORAGE_ reason.

Simple statements are written once, in the SQL that both databases share, with `?` for a parameter.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sized
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple, Protocol

from croupier_server.domain.errors import Reason, Refusal

PATIENCE_SECONDS = 5
"""How long a call waits for the database, or for a lock in it."""


class CannotOpen(Exception):
    """A database that must not be used, with one line that says why."""


def unavailable(cause: str = "The database is not answering") -> Refusal:
    return Refusal(Reason.STORAGE_UNAVAILABLE, f"{cause}; retry with the same request id.")


def disk_full() -> Refusal:
    return Refusal(
        Reason.STORAGE_FULL,
        "The database's disk is full, so nothing was changed; retry when there is room.",
    )


def damaged() -> Refusal:
    return Refusal(Reason.STORAGE_DAMAGED, "The database is damaged; restore it from a backup.")


def now() -> int:
    """Unix milliseconds."""
    return time.time_ns() // 1_000_000


def marks(values: Sized) -> str:
    """The parameters of an IN list."""
    return ", ".join("?" * len(values))


class Row(NamedTuple):
    """A row of the table `things`."""

    id: str
    owner: str
    kind: str
    key: str | None
    created: int
    changed: int
    version: int
    deadline: int | None
    deleted: int | None
    record: bytes


COLUMNS = ", ".join(Row._fields)


@dataclass(slots=True)
class Wanted:
    """What a batch locks and reads."""

    things: set[tuple[str, str]] = field(default_factory=set)
    """Each as its owner and its id."""
    names: set[str] = field(default_factory=set)
    """Locks on what has no row yet, such as a key that is about to be taken."""
    requests: set[bytes] = field(default_factory=set)
    wait_for: str = ""
    """One id or name that is worth a short wait. Any other that is locked is skipped."""


@dataclass(slots=True)
class Found:
    rows: dict[str, Row] = field(default_factory=dict)
    requests: dict[bytes, tuple[bytes, bytes]] = field(default_factory=dict)
    """The fingerprint and stored reply of each request that has been answered before."""
    busy: set[str] = field(default_factory=set)
    """The ids and names that another transaction has locked."""


class Write(Enum):
    """The ways to write, in the order that they are applied. A zero deadline is none."""

    SAVE = auto()
    """id, changed, version, deadline, record"""
    DELETE = auto()
    """id, time"""
    CREATE = auto()
    """id, owner, kind, key or empty, created, changed, deadline, record"""
    LOG = auto()
    """id, last event's number, time, record, round"""
    FEED = auto()
    """owner, time, record"""
    REMEMBER = auto()
    """scope, fingerprint, time, reply"""
    RELEASE = auto()
    """hand id"""
    HOLD = auto()
    """deck id, hand id"""
    UNSEAT = auto()
    """table id"""
    SEAT = auto()
    """owner, player id, the table's creation time, table id"""
    COUNT = auto()
    """owner, how many more things"""


Writes = dict[Write, list[tuple[Any, ...]]]


class Queries(Protocol):
    async def query(self, sql: str, *parameters: Any) -> list[Any]: ...


class Session(Queries, Protocol):
    """One transaction. What it locks stays as it was read, and it rolls back unless committed."""

    async def lock(self, wanted: Wanted) -> Found: ...

    async def commit(self, writes: Writes) -> None:
        """Return only when these writes, and any reply that `lock` found, can no longer be lost."""


class Database(ABC):
    poll_seconds: ClassVar[float]
    """How often to look for changes that another server has made and not announced."""
    batches_at_once: ClassVar[int]
    """How many of one server's batches may wait for slow commits together."""

    @abstractmethod
    def session(self) -> AbstractAsyncContextManager[Session]: ...

    @abstractmethod
    async def query(self, sql: str, *parameters: Any) -> list[Any]:
        """Read committed data, without waiting behind anything else that this server does."""

    @abstractmethod
    async def execute(self, sql: str, *parameters: Any) -> int:
        """Commit one statement by itself, and say how many rows it changed."""

    @abstractmethod
    async def number_feed(self, owner: str) -> None:
        """Give the next positions to those chunks of an owner's feed that have none yet."""

    @abstractmethod
    async def check(self) -> None:
        """Refuse unless the database answers, and is one that takes changes."""

    @abstractmethod
    def announce(self, thing_ids: Collection[str]) -> None:
        """Tell other servers, soon, that these things have new events."""

    @abstractmethod
    async def listen(self, heard: Callable[[Collection[str]], None]) -> None:
        """Pass on what other servers announce, until cancelled. Some may be missed."""

    @abstractmethod
    async def close(self) -> None:
        """Disconnect without waiting for the database. Whatever is under way is refused."""
