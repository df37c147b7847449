"""Opening and backing up a SQLite file. One that isn't ours, or isn't sound, is never written."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from croupier_server.store import schema
from croupier_server.store.interface import CannotOpen

APPLICATION_ID = int.from_bytes(b"Crpr")

_DIALECT = schema.Dialect(blob="BLOB", clustered="WITHOUT ROWID")
_MAGIC = b"SQLite format 3\0"
_OWNER_ONLY = 0o600
"""The file holds undealt cards and live secrets."""


def open_for_writing(path: Path) -> sqlite3.Connection:
    with _explaining(path, "open"):
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, _OWNER_ONLY))
        _inspect(path)
        connection = connect(path)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")
        connection.execute("BEGIN IMMEDIATE")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version < schema.VERSION:
            for statement in schema.upgrade(version, _DIALECT):
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {schema.VERSION}")
        connection.execute("COMMIT")
        connection.execute("PRAGMA journal_mode = WAL")
        return connection


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False)


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view of a file, which a server may be writing meanwhile."""
    with _explaining(path, "read"):
        if not _inspect(path):
            raise CannotOpen(f"{path} is empty; name the file that the server uses.")
        with closing(connect(path)) as connection:
            connection.execute("BEGIN")
            connection.execute("SELECT count(*) FROM owners")
            yield connection


def back_up(path: Path, destination: Path) -> None:
    """The destination appears only when it is complete and on disk."""
    if destination.exists():
        raise CannotOpen(f"{destination} already exists; name a new file for the backup.")
    unfinished = destination.with_name(f"{destination.name}.{os.getpid()}.partial")
    with snapshot(path) as source, _explaining(destination, "write"):
        unfinished.touch(_OWNER_ONLY, exist_ok=False)
        try:
            with closing(connect(unfinished)) as copy:
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            unfinished.rename(destination)
        finally:
            unfinished.unlink(missing_ok=True)


def _inspect(path: Path) -> int:
    """The schema version of a sound file, read without writing to it; 0 if it is empty."""
    with path.open("rb") as file:
        start = file.read(len(_MAGIC))
    if not start:
        return 0
    if start != _MAGIC:  # SQLite itself would take a very short file for an empty database
        raise CannotOpen(f"{path} is not a SQLite database; name a different file.")
    # Only a journal needs the locking that leaves side files behind; a rollback journal from a
    # crash in the very first transaction must also be played back.
    mode = "immutable=1"
    if Path(f"{path}-wal").exists():
        mode = "mode=ro"
    elif Path(f"{path}-journal").exists():
        mode = "mode=rw"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as connection:
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if not (application or version or names):
            return 0
        if application != APPLICATION_ID:
            raise CannotOpen(f"{path} belongs to another program; name a different file.")
        schema.check_not_newer(str(path), version)
        complete = 0 < version < schema.VERSION or (version and names >= set(schema.TABLES))
        if not complete or connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise _damaged(path)
        return int(version)


def _damaged(path: Path) -> CannotOpen:
    return CannotOpen(f"{path} is damaged; restore it from a backup, or name a different file.")


@contextmanager
def _explaining(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotOpen(f"Cannot {verb} the database {path}: {error.strerror}.") from None
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise _damaged(path) from None
        raise CannotOpen(f"Cannot {verb} the database {path}: {error}.") from None
