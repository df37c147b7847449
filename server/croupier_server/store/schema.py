"""The tables, as a list of migrations. A released step never changes: add another."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from croupier_server.store.database import CannotOpen


class Dialect(NamedTuple):
    blob: str
    clustered: str
    """Keeps a table's rows in primary-key order, where the database can."""


# Times are Unix milliseconds, but things.created is in microseconds, as it orders lists.
_MIGRATIONS = (
    (
        """CREATE TABLE things (
            id TEXT PRIMARY KEY,
            owner TEXT NOT NULL,
            kind TEXT NOT NULL,
            key TEXT,
            created BIGINT NOT NULL,
            changed BIGINT NOT NULL,
            version BIGINT NOT NULL,
            deadline BIGINT,
            deleted BIGINT,
            record {blob} NOT NULL)""",
        "CREATE UNIQUE INDEX things_by_key ON things (owner, kind, key) WHERE key IS NOT NULL",
        "CREATE INDEX things_by_age ON things (owner, kind, created, id) WHERE deleted IS NULL",
        "CREATE INDEX things_by_deadline ON things (deadline) WHERE deadline IS NOT NULL",
        "CREATE INDEX things_by_deletion ON things (deleted) WHERE deleted IS NOT NULL",
        """CREATE TABLE holdings (
            deck_id TEXT NOT NULL,
            hand_id TEXT NOT NULL,
            PRIMARY KEY (deck_id, hand_id)) {clustered}""",
        "CREATE INDEX holdings_by_hand ON holdings (hand_id)",
        """CREATE TABLE events (
            table_id TEXT NOT NULL,
            last_number BIGINT NOT NULL,
            time BIGINT NOT NULL,
            record {blob} NOT NULL,
            PRIMARY KEY (table_id, last_number)) {clustered}""",
        """CREATE TABLE requests (
            scope {blob} PRIMARY KEY,
            fingerprint {blob} NOT NULL,
            time BIGINT NOT NULL,
            reply {blob} NOT NULL)""",
        "CREATE INDEX requests_by_time ON requests (time)",
        """CREATE TABLE owners (
            name TEXT PRIMARY KEY,
            max_things BIGINT NOT NULL,
            max_streams BIGINT NOT NULL,
            max_analyses BIGINT NOT NULL)""",
        """CREATE TABLE api_keys (
            id TEXT PRIMARY KEY,
            owner TEXT NOT NULL,
            digest {blob} NOT NULL,
            created BIGINT NOT NULL,
            revoked BIGINT)""",
    ),
    (
        # An owner's things number the sum of its rows. Transactions that run at the same time
        # each add to a different slot, so that none waits for another.
        """CREATE TABLE counts (
            owner TEXT NOT NULL,
            slot BIGINT NOT NULL,
            things BIGINT NOT NULL,
            PRIMARY KEY (owner, slot)) {clustered}""",
        "INSERT INTO counts SELECT owner, 0, count(*) FROM things WHERE deleted IS NULL "
        "GROUP BY owner",
    ),
)

VERSION = len(_MIGRATIONS)


def tables(version: int = VERSION) -> list[str]:
    statements = itertools.chain.from_iterable(_MIGRATIONS[:version])
    return [one.split()[2] for one in statements if one.startswith("CREATE TABLE")]


def check_not_newer(database: str, version: int) -> None:
    if version > VERSION:
        raise CannotOpen(
            f"{database} is from a newer Croupier (schema {version}, and this one knows "
            f"{VERSION}); upgrade the server."
        )


def still_in_use(database: str) -> CannotOpen:
    return CannotOpen(
        f"{database} must be upgraded, and an older Croupier is using it; stop that first."
    )


def upgrade(version: int, dialect: Dialect, to: int = VERSION) -> Iterator[str]:
    """The statements that bring a database on from `version`, which is 0 if it is empty."""
    for migration in _MIGRATIONS[version:to]:
        for statement in migration:
            yield statement.format(**dialect._asdict())
