"""Preparing PostgreSQL's `croupier` schema, and filling it from SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg import errors

from croupier_server.store.backends import schema
from croupier_server.store.backends.postgres import home
from croupier_server.store.backends.postgres.connections import SESSION_SETUP, conninfo, in_dialect
from croupier_server.store.backends.sqlite import file, mark
from croupier_server.store.failures import CannotOpen

_Connection = psycopg.Connection[tuple[Any, ...]]

_DIALECT = schema.Dialect(blob="BYTEA", clustered="", has_sequences=True, has_locales=True)
# Every server keeps a listening connection. Other roles see only its application_name.
_SERVERS = """SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND (
    query IN ('LISTEN croupier_events', 'LISTEN croupier_journal')
    OR application_name = 'croupier-listener')"""


def prepare(url: str, upgrade: bool, serving: bool) -> tuple[int, str]:
    """Create the tables if there are none, and perhaps upgrade them.

    Return their version, and their location as the connection found it, with no password.
    """
    with _transaction(url) as connection:
        version = _migrate(connection, to=0)
        if serving and version >= home.FIRST_SCHEMA and home.is_a_copy(connection):
            raise schema.is_a_copy("The PostgreSQL database")
        if upgrade or not version:
            version = _migrate(connection)
        info = connection.info
        return version, f"postgresql://{info.user}@{info.host}:{info.port}/{info.dbname}"


def set_copy_mark(url: str, is_a_copy: bool) -> None:
    with _transaction(url) as connection:
        if not (version := _migrate(connection, to=0)):
            raise CannotOpen("The PostgreSQL database is empty; load the backup into it first.")
        if is_a_copy and connection.execute(_SERVERS).fetchone():
            raise schema.still_served("The PostgreSQL database")
        if is_a_copy or version >= home.FIRST_SCHEMA:
            _migrate(connection)
            home.record(connection, is_a_copy=is_a_copy)


def copy_from_sqlite(path: Path, url: str) -> dict[str, int]:
    """Copy a whole SQLite database into an empty PostgreSQL one, all or nothing."""
    with file.snapshot(path, alone=True) as source, _transaction(url) as target:
        if mark.is_on(source):
            raise schema.is_a_copy(str(path))
        (version,) = source.execute("PRAGMA user_version").fetchone()
        if _migrate(target, to=version) != version:
            raise CannotOpen(f"{path} is from an older Croupier; serve from it once to upgrade it.")
        target.execute(f"LOCK {', '.join(schema.tables(version))}".encode())
        # Merely starting a server fills these two, so the SQLite file's rows replace theirs.
        for table in {"signing_key", "retention"}.intersection(schema.tables(version)):
            target.execute(f"DELETE FROM {table}".encode())
        copied = {}
        for table in schema.tables(version):
            if target.execute(f"SELECT 1 FROM {table} LIMIT 1".encode()).fetchone():
                raise CannotOpen("The PostgreSQL database already has data; name an empty one.")
            cursor = target.cursor()
            with cursor.copy(f"COPY {table} FROM STDIN".encode()) as copy:
                for row in source.execute(f"SELECT * FROM {table}"):
                    copy.write_row(row)
            copied[table] = cursor.rowcount
        _migrate(target)
        home.record(target, is_a_copy=False)
        return copied


def _migrate(connection: _Connection, to: int = schema.VERSION) -> int:
    """Bring the schema up to that version, unless it is past it. Return its version."""
    connection.execute("SELECT pg_advisory_xact_lock(%s)", (file.APPLICATION_ID,))
    if connection.execute("SHOW server_encoding").fetchone() != ("UTF8",):
        raise CannotOpen("The PostgreSQL database is not in UTF8; create one with that encoding.")
    may_use = "SELECT has_schema_privilege(to_regnamespace('croupier')::oid, 'USAGE')"
    if connection.execute(may_use).fetchone() == (False,):  # The tables would look missing.
        raise _lacks_right(connection, "permission denied for schema croupier")
    rows = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'croupier'")
    names = {name for (name,) in rows}
    if not names:
        if connection.execute("SELECT to_regnamespace('croupier')").fetchone() == (None,):
            connection.execute("CREATE SCHEMA croupier")
    elif "croupier_schema" not in names:
        raise CannotOpen(
            "The schema 'croupier' holds another program's tables; name a different database."
        )
    version = 0
    if names:
        ((version,),) = connection.execute("SELECT coalesce(max(version), 0) FROM croupier_schema")
    schema.check_not_newer("The PostgreSQL database", version)
    if not names >= set(schema.tables(version)):
        raise CannotOpen("The PostgreSQL database lacks some tables; restore it from a backup.")
    if version < to:
        _check_unused(connection)
        schema.upgrade(
            lambda sql, *row: connection.execute(in_dialect(sql), *row), _DIALECT, version, to
        )
        _set_version(connection, to)
        if version < home.FIRST_SCHEMA <= to:
            home.record(connection, is_a_copy=False)
    return max(version, to)


def _check_unused(connection: _Connection) -> None:
    """An older server would erase the fields that it does not know, or leave bytes uncounted."""
    if connection.execute(_SERVERS).fetchone():
        raise schema.still_in_use("The PostgreSQL database")


def _check_own_session(connection: _Connection, url: str) -> None:
    """A pooler in transaction mode passes sessions around, and their settings with them.

    Such a pooler gives one client different sessions in turn, or two clients the same session.
    """
    with psycopg.connect(conninfo(url), autocommit=True) as other:
        first, again, others = (
            asker.execute("SELECT pg_backend_pid()").fetchone()
            for asker in (connection, connection, other)
        )
    if first != again or first == others:
        raise CannotOpen(
            "A pooler is sharing PostgreSQL's sessions, and a server needs its own; "
            "connect directly, or set pool_mode = session in PgBouncer."
        )


def _lacks_right(connection: _Connection, cause: str) -> CannotOpen:
    ((role, owner),) = connection.execute(
        "SELECT current_user, "
        "(SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'croupier')"
    )
    if owner is None:
        advice = f'have an administrator run CREATE SCHEMA croupier AUTHORIZATION "{role}"'
    elif owner != role:
        advice = f'connect as the owner of the schema croupier, or GRANT "{owner}" TO "{role}"'
    else:
        advice = f'make "{role}" the owner of the tables in the schema croupier'
    return CannotOpen(f"Cannot use the PostgreSQL database: {cause}; {advice}.")


def _set_version(connection: _Connection, version: int) -> None:
    # Under logical replication, deleting from a table needs a replica identity.
    connection.execute("CREATE TABLE IF NOT EXISTS croupier_schema (version INTEGER PRIMARY KEY)")
    connection.execute("ALTER TABLE croupier_schema REPLICA IDENTITY FULL")
    connection.execute("DELETE FROM croupier_schema")
    connection.execute("INSERT INTO croupier_schema VALUES (%s)", (version,))


@contextmanager
def _transaction(url: str) -> Iterator[_Connection]:
    try:
        with psycopg.connect(conninfo(url), autocommit=True) as connection:
            _check_own_session(connection, url)
            connection.execute(SESSION_SETUP)
            try:
                with connection.transaction():
                    yield connection
            except errors.InsufficientPrivilege as error:
                raise _lacks_right(connection, str(error.diag.message_primary)) from None
    except psycopg.Error as error:
        first_line = " ".join(str(error).partition("\n")[0].split())
        raise CannotOpen(f"Cannot use the PostgreSQL database: {first_line}") from None
