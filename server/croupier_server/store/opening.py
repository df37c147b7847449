"""Choosing a store by the form of `--database`."""

import importlib.util
import re
from pathlib import Path

from croupier_server.store.interface import CannotOpen, Store
from croupier_server.store.sqlite import SqliteStore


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


def open_store(database: str) -> Store:
    """Call this on the event loop that will use the store."""
    if not is_postgres(database):
        return SqliteStore(Path(database).expanduser())
    from croupier_server.store.postgres import PostgresStore

    return PostgresStore(database)
