"""Opening and backing up a SQLite file. One that isn't ours, or isn't sound, is never written."""

import errno
import os
import random
import shutil
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from croupier_server.store.backends import schema
from croupier_server.store.backends.sqlite import mark
from croupier_server.store.clock import PATIENCE_SECONDS
from croupier_server.store.failures import CannotOpen

APPLICATION_ID = int.from_bytes(b"Crpr")

_DIALECT = schema.Dialect(
    blob="BLOB", clustered="WITHOUT ROWID", has_sequences=False, has_locales=False
)
_MAGIC = b"SQLite format 3\0"
_OWNER_ONLY = 0o600
"""The file holds undealt cards, live secrets and the signing key."""
_NO_ROOM_BYTES = 64 * 1024
_FULL = "the disk is full; make room on it"


def open_for_writing(path: Path, upgrade: bool, serving: bool) -> sqlite3.Connection:
    with explaining(path, "open"):
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, _OWNER_ONLY))
        if upgrade:
            _inspect(path, refuse_copy=serving)  # A file that is not ours keeps its permissions.
            _make_private(path)
            _bring_up_to_date(path)
        connection = connect_durably(path)
        connection.execute("PRAGMA journal_mode = WAL")
        return connection


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False)


@contextmanager
def snapshot(path: Path, *, alone: bool = False) -> Iterator[sqlite3.Connection]:
    """One consistent view of a file, with every page checked.

    A server may write meanwhile. With `alone`, a file that a server has open is refused instead.
    """
    with explaining(path, "read"):
        _check_is_ours(path)
        with closing(connect(path)) as connection:
            if alone:
                _lock_whole_file(
                    connection,
                    CannotOpen(
                        f"{path} is in use, so the copy would miss later moves; "
                        "stop the server first."
                    ),
                )
            connection.execute("BEGIN")
            if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise _damaged(path)
            yield connection


def check(path: Path) -> None:
    with snapshot(path):
        pass


def back_up(path: Path, destination: Path) -> None:
    """The destination appears only when it is complete, marked as a copy, and on disk."""
    if destination.exists():
        raise CannotOpen(f"{destination} already exists; name a new file for the backup.")
    unfinished = destination.with_name(f"{destination.name}.{os.getpid()}.partial")
    with snapshot(path) as source, explaining(destination, "write"):
        unfinished.touch(_OWNER_ONLY, exist_ok=False)
        try:
            with closing(connect(unfinished)) as copy:
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
                mark.put_on(copy)
            unfinished.rename(destination)
        finally:
            unfinished.unlink(missing_ok=True)


def set_copy_mark(path: Path, is_a_copy: bool) -> None:
    with explaining(path, "write"):
        _check_is_ours(path)
        with closing(connect(path)) as connection:
            if is_a_copy:  # The lock must come before the connection's first read.
                _lock_whole_file(connection, schema.still_served(str(path)))
                mark.put_on(connection)
            else:
                mark.take_off(connection)


def is_locked(error: sqlite3.Error) -> bool:
    return _name(error).startswith("SQLITE_BUSY")


def is_damaged(error: sqlite3.Error) -> bool:
    return _name(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def is_full(error: sqlite3.Error, path: Path) -> bool:
    """SQLite reports some writes to a full disk as mere I/O errors."""
    if _name(error).startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")):
        with suppress(OSError):
            return shutil.disk_usage(path.resolve().parent).free < _NO_ROOM_BYTES
    return _name(error) == "SQLITE_FULL"


def _name(error: sqlite3.Error) -> str:
    return getattr(error, "sqlite_errorname", "")


def connect_durably(path: Path) -> sqlite3.Connection:
    connection = connect(path)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")
    return connection


def _make_private(path: Path) -> None:
    """Let only the owner open the file and its journals. New journals inherit its permissions."""
    for suffix in ("", "-wal", "-shm", "-journal"):
        file, mode = Path(f"{path.resolve()}{suffix}"), 0
        try:
            mode = file.lstat().st_mode
            if stat.S_ISREG(mode) and mode & (stat.S_IRWXG | stat.S_IRWXO):
                file.chmod(mode & stat.S_IRWXU)
        except FileNotFoundError:
            pass
        except PermissionError:
            # Another user owns the file. They may share it with a group, but not with everyone.
            if mode & stat.S_IRWXO:
                raise CannotOpen(
                    f"Every user can open {file}, which holds secrets, and only its owner can "
                    "change that; have them run chmod o= on it."
                ) from None


def _check_is_ours(path: Path) -> None:
    if not _inspect(path):
        raise CannotOpen(f"{path} is empty; name the file that the server uses.")


def _lock_whole_file(connection: sqlite3.Connection, in_use: CannotOpen) -> None:
    connection.execute("PRAGMA busy_timeout = 0")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    try:
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except sqlite3.OperationalError as error:
        if is_locked(error):
            raise in_use from None
        raise


def _bring_up_to_date(path: Path) -> None:
    """This locks the whole file, since an older server would spoil the newer tables."""
    latest = time.monotonic() + PATIENCE_SECONDS
    while _inspect(path) < schema.VERSION:
        try:
            with closing(connect_durably(path)) as connection:
                connection.execute("PRAGMA busy_timeout = 0")
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                connection.execute("BEGIN EXCLUSIVE")
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                schema.check_not_newer(str(path), version)
                schema.upgrade(connection.execute, _DIALECT, version)
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {schema.VERSION}")
                connection.execute("COMMIT")
        except sqlite3.OperationalError as error:
            if not is_locked(error):
                raise
            if time.monotonic() > latest:
                raise schema.still_in_use(str(path)) from None
            time.sleep(random.uniform(0.01, 0.1))  # Another new server may be trying too.


def _inspect(path: Path, *, refuse_copy: bool = False) -> int:
    """The schema version of a file of ours, read without writing to it; 0 if it is empty.

    It reads only the start of each table, so that it takes no longer for a large file.
    """
    with path.open("rb") as file:
        start = file.read(len(_MAGIC))
    if not start:
        return 0
    if start != _MAGIC:  # SQLite would mistake a very short file for an empty database.
        raise CannotOpen(f"{path} is not a SQLite database; name a different file.")
    # Only a journal needs the locking that leaves side files behind; a rollback journal from a
    # crash in the very first transaction must also be played back.
    mode, real = "immutable=1", path.resolve()  # Journals lie beside a symlink's target.
    if Path(f"{real}-wal").exists():
        mode = "mode=ro"
    elif Path(f"{real}-journal").exists():
        mode = "mode=rw"
    with closing(sqlite3.connect(f"{real.as_uri()}?{mode}", uri=True)) as connection:
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if not (application or version or names):
            return 0
        if application != APPLICATION_ID:
            raise CannotOpen(f"{path} belongs to another program; name a different file.")
        schema.check_not_newer(str(path), version)
        if version < 1 or not names >= set(schema.tables(version)):
            raise _damaged(path)
        for table in schema.tables(version):
            connection.execute(f"SELECT * FROM {table} LIMIT 1").fetchall()
        if refuse_copy and mark.is_on(connection):
            raise schema.is_a_copy(str(path))
        return int(version)


def _damaged(path: Path) -> CannotOpen:
    return CannotOpen(f"{path} is damaged; restore it from a backup, or name a different file.")


@contextmanager
def explaining(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _FULL if error.errno == errno.ENOSPC else error.strerror
        raise CannotOpen(f"Cannot {verb} the database {path}: {cause}.") from None
    except sqlite3.Error as error:
        if is_damaged(error):
            raise _damaged(path) from None
        why = _FULL if is_full(error, path) else error
        raise CannotOpen(f"Cannot {verb} the database {path}: {why}.") from None
