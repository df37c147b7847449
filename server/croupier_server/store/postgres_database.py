"""Connecting to PostgreSQL, preparing its `croupier` schema, and filling it from SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from croupier_server.store import schema, sqlite_file
from croupier_server.store.interface import CannotOpen

Connection = psycopg.Connection[tuple[Any, ...]]

_DIALECT = schema.Dialect(blob="BYTEA", clustered="")

# A silent network must end in an error within seconds. The URL's own settings come first.
_CONNECTION_DEFAULTS = {
    "application_name": "croupier",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
}
_SESSION_SETUP = """
    SET search_path = croupier;
    SET client_encoding = 'UTF8';
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '10s';
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'
"""


def conninfo(url: str) -> str:
    try:
        given = conninfo_to_dict(url)
    except psycopg.Error:
        # The library's message would quote the URL, password and all.
        raise CannotOpen(
            "The PostgreSQL URL cannot be read; write postgresql://USER:PASSWORD@HOST:PORT/NAME."
        ) from None
    defaults = {name: value for name, value in _CONNECTION_DEFAULTS.items() if name not in given}
    return make_conninfo(url, **defaults)


def connect(info: str) -> Connection:
    connection = psycopg.connect(info, autocommit=True)
    connection.execute(_SESSION_SETUP)
    return connection


def prepare(info: str) -> None:
    with _explaining(), connect(info) as connection, connection.transaction():
        _migrate(connection)


def copy_from_sqlite(path: Path, url: str) -> dict[str, int]:
    """Copy a whole SQLite database into an empty PostgreSQL one, all or nothing."""
    with (
        sqlite_file.snapshot(path) as source,
        _explaining(),
        connect(conninfo(url)) as target,
        target.transaction(),
    ):
        if source.execute("PRAGMA user_version").fetchone() != (schema.VERSION,):
            raise CannotOpen(f"{path} is from an older Croupier; serve from it once to upgrade it.")
        _migrate(target)
        target.execute(f"LOCK {', '.join(schema.TABLES)}".encode())
        copied = {}
        for table in schema.TABLES:
            if target.execute(f"SELECT 1 FROM {table} LIMIT 1".encode()).fetchone():
                raise CannotOpen("The PostgreSQL database already has data; name an empty one.")
            cursor = target.cursor()
            with cursor.copy(f"COPY {table} FROM STDIN".encode()) as copy:
                for row in source.execute(f"SELECT * FROM {table}"):
                    copy.write_row(row)
            copied[table] = cursor.rowcount
        return copied


def _migrate(connection: Connection) -> None:
    connection.execute("SELECT pg_advisory_xact_lock(%s)", (sqlite_file.APPLICATION_ID,))
    if connection.execute("SHOW server_encoding").fetchone() != ("UTF8",):
        raise CannotOpen("The PostgreSQL database is not in UTF8; create one with that encoding.")
    rows = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'croupier'")
    names = {name for (name,) in rows}
    if not names:
        if connection.execute("SELECT to_regnamespace('croupier')").fetchone() == (None,):
            connection.execute("CREATE SCHEMA croupier")
        connection.execute("CREATE TABLE croupier_schema AS SELECT 0 AS version")
    elif "croupier_schema" not in names:
        raise CannotOpen(
            "The schema 'croupier' holds another program's tables; name a different database."
        )
    ((version,),) = connection.execute("SELECT coalesce(max(version), 0) FROM croupier_schema")
    schema.check_not_newer("The PostgreSQL database", version)
    if version < schema.VERSION:
        for statement in schema.upgrade(version, _DIALECT):
            connection.execute(statement.encode())
        connection.execute("UPDATE croupier_schema SET version = %s", (schema.VERSION,))
    elif not names >= set(schema.TABLES):
        raise CannotOpen("The PostgreSQL database lacks some tables; restore it from a backup.")


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        first_line = " ".join(str(error).partition("\n")[0].split())
        raise CannotOpen(f"Cannot use the PostgreSQL database: {first_line}") from None
