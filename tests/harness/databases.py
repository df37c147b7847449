"""Reaching into a server's database from outside, as an operator or another program might."""

import sqlite3
import struct
import zlib
from contextlib import closing, contextmanager

import msgspec
import pytest

HOUR = 60 * 60 * 1000
SQLITE_THEN_POSTGRES = ["sqlite", pytest.param("postgres", marks=pytest.mark.long)]
"""Parameters for a costly test, whose quick run is on one store."""
_HEADER = struct.Struct(">BI")


def is_postgres(database):
    return str(database).startswith("postgresql:")


def connect(database):
    if not is_postgres(database):
        return closing(sqlite3.connect(database, isolation_level=None, timeout=30))
    import psycopg

    return psycopg.connect(database, autocommit=True, options="-c search_path=croupier")


def execute(database, sql, *parameters):
    """One statement's rows, from either store. Parameters are written `?`."""
    with connect(database) as connection:
        return _execute(connection, database, sql, parameters)


def _execute(connection, database, sql, parameters):
    cursor = connection.execute(
        sql.replace("?", "%s") if is_postgres(database) else sql, parameters
    )
    return cursor.fetchall() if cursor.description else None


@contextmanager
def writes_held(database):
    """No deck, hand or table can change meanwhile, so commands queue up. Reads go on."""
    with connect(database) as connection:
        hold = (
            "BEGIN; LOCK things IN EXCLUSIVE MODE" if is_postgres(database) else "BEGIN IMMEDIATE"
        )
        connection.execute(hold)
        yield


@contextmanager
def row_locked(url, thing_id):
    with connect(url) as connection, connection.transaction():
        connection.execute("SELECT FROM things WHERE id = %s FOR UPDATE", [thing_id])
        yield


def unpack(record):
    """A record's contents as plain lists and dicts."""
    return msgspec.msgpack.decode(record[_HEADER.size :])


def rewritten(record, change):
    """A sound record, checksum and all, whose contents `change` has edited in place."""
    contents = unpack(record)
    change(contents)
    body = msgspec.msgpack.encode(contents)
    return _HEADER.pack(record[0], zlib.crc32(body)) + body
