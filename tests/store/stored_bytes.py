"""Measuring what an owner stores, without the store's own counters."""

from tests.harness.databases import execute


def really_stored(database, owner):
    """The bytes in the records and events of an owner's live things."""
    live = "owner = ? AND deleted IS NULL"
    sql = f"""SELECT length(record) FROM things WHERE {live} UNION ALL
        SELECT length(events.record) FROM events JOIN things ON id = table_id WHERE {live}"""
    return sum(size for (size,) in execute(database, sql, owner, owner))
