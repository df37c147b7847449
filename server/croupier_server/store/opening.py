"""Choosing a database by the form of `--database`."""

import importlib.util
import re
from pathlib import Path

from croupier_server.store.database import CannotOpen, Database
from croupier_server.store.sqlite.database import SqliteDatabase


def is_postgres(database: str) -> bool:
    if database.startswith(("postgresql://", "postgres://")):
        if importlib.util.find_spec("psycopg") is None:
            raise CannotOpen(
                "PostgreSQL needs the postgres extra: pip install '.[postgres]' in the checkout."
            )
        return True
    if re.match(r"[\w+]+://|:memory:$", database):
        raise CannotOpen("Set the database to a file's path, or to a postgresql:// URL.")
    return False


def open_database(database: str) -> Database:
    if not is_postgres(database):
        return SqliteDatabase(Path(database).expanduser())
    from croupier_server.store.postgres.database import PostgresDatabase

    return PostgresDatabase(database)
