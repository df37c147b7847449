"""The tables, as a list of migrations. A released step never changes: add another."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from croupier_server.domain.errors import Refusal
from croupier_server.store import records
from croupier_server.store.failures import CannotOpen


class Dialect(NamedTuple):
    blob: str
    clustered: str
    """The clause that keeps a table's rows in primary-key order, where the database can."""
    has_sequences: bool
    has_locales: bool


Execute = Callable[..., Any]
"""A function that runs a statement, with `?` for its parameters, and returns its cursor."""


def _create_feed_sequence(execute: Execute, dialect: Dialect) -> None:
    if dialect.has_sequences:
        execute("CREATE SEQUENCE unnumbered MINVALUE -9000000000000000000 MAXVALUE -1")


def _order_keys_by_code_point(execute: Execute, dialect: Dialect) -> None:
    """The keys with a prefix then lie together in their index, as they always do in SQLite."""
    if dialect.has_locales:
        execute('ALTER TABLE things ALTER COLUMN key TYPE TEXT COLLATE "C"')


def _note_who_is_seated(execute: Execute, dialect: Dialect) -> None:
    walk = (
        "SELECT id, owner, created, record FROM things "
        "WHERE id > ? AND kind = 'table' AND deleted IS NULL ORDER BY id LIMIT 1000"
    )
    table_id = ""
    while tables := execute(walk, [table_id]).fetchall():
        for table_id, owner, created, record in tables:
            with suppress(Refusal):  # A damaged table has no players.
                for seat in records.decode_plain(record)["seats"]:
                    row = (owner, seat["player_id"], created, table_id)
                    execute("INSERT INTO seatings VALUES (?, ?, ?, ?)", row)


def _rows_of_events(execute: Execute, where: str = "TRUE") -> Iterator[tuple[str, int, object]]:
    """Yield each row's thing id, last event number and record, in order."""
    walk = (
        "SELECT table_id, last_number, record FROM events WHERE (table_id, last_number) > (?, ?) "
        f"AND {where} ORDER BY table_id, last_number LIMIT 200"
    )
    place = ("", 0)
    while rows := execute(walk, place).fetchall():
        yield from rows
        place = rows[-1][:2]


def _events_mentioning(record: object, *words: bytes) -> Any:
    """Decode a row's events only if it holds one of these words. A damaged row has no events."""
    if isinstance(record, bytes) and any(word in record for word in words):
        with suppress(Refusal):
            return records.decode_plain(record)
    return []


def _mark_deals_and_shoes(execute: Execute, dialect: Dialect) -> None:
    mark = "UPDATE events SET waiting = ? WHERE table_id = ? AND last_number = ?"
    for thing_id, rows in itertools.groupby(_rows_of_events(execute), lambda row: row[0]):
        waiting = 0
        for _, last_number, record in rows:
            events = _events_mentioning(record, b"deal_number", b"shoe_number")
            named = [one.get("deal_number") or one.get("shoe_number", 0) for _, one in events]
            if any(named):
                waiting = max(waiting, *named)
                execute(mark, (waiting, thing_id, last_number))


def _number_rounds(execute: Execute, dialect: Dialect) -> None:
    """Rows from schema 1 have no round, so each gets that of the last event that names one."""
    update = "UPDATE events SET round = ? WHERE table_id = ? AND last_number = ?"
    unnumbered = _rows_of_events(execute, "round IS NULL")
    for thing_id, rows in itertools.groupby(unnumbered, lambda row: row[0]):
        current = 0
        for _, last_number, record in rows:
            for _, fields in _events_mentioning(record, b"RoundStarted", b"RoundEnded"):
                current = fields.get("round", current)
            execute(update, (current, thing_id, last_number))


def _note_arrivals(execute: Execute, dialect: Dialect) -> None:
    note = (
        "INSERT INTO arrivals VALUES (?, ?, ?) ON CONFLICT (thing_id, player_id) "
        "DO UPDATE SET events_before = excluded.events_before"
    )
    words = (b"PlayerJoined", b"seen_by", b"SeedPledged", b"DealSeeded")
    for thing_id, rows in itertools.groupby(_rows_of_events(execute), lambda row: row[0]):
        arrivals: dict[str, int] = {}
        for _, last_number, record in rows:
            events = _events_mentioning(record, *words)
            is_creation = last_number == len(events)
            for before, (name, fields) in enumerate(events, last_number - len(events)):
                for player_id in _players_named(name, fields):
                    if name == "PlayerJoined" or player_id not in arrivals:
                        arrivals[player_id] = 0 if is_creation else before
        for arrival in arrivals.items():
            execute(note, (thing_id, *arrival))


def _players_named(name: str, fields: Any) -> list[str]:
    if name in ("PlayerJoined", "SeedPledged", "DealSeeded"):
        return [fields["player_id"]]
    parts = fields["piles"] if name == "GameCreated" else [fields]
    return [player for part in parts if "seen_by" in part for player in part["seen_by"]["players"]]


def _make_signing_key(execute: Execute, dialect: Dialect) -> None:
    execute("INSERT INTO signing_key VALUES (1, ?)", [os.urandom(32)])


# Times are Unix milliseconds, but things.created is in microseconds, as it orders lists.
_MIGRATIONS: tuple[tuple[str | Callable[[Execute, Dialect], None], ...], ...] = (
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
        # An owner's number of things is the sum of its rows. Concurrent transactions
        # each add to a different slot, so that none waits for another.
        """CREATE TABLE counts (
            owner TEXT NOT NULL,
            slot BIGINT NOT NULL,
            things BIGINT NOT NULL,
            PRIMARY KEY (owner, slot)) {clustered}""",
        "INSERT INTO counts SELECT owner, 0, count(*) FROM things WHERE deleted IS NULL "
        "GROUP BY owner",
        # From here on, `events.table_id` is the id of any thing that has events.
        "ALTER TABLE events ADD COLUMN round BIGINT",
        """CREATE TABLE feed (
            owner TEXT NOT NULL,
            position BIGINT NOT NULL,
            time BIGINT NOT NULL,
            record {blob} NOT NULL,
            PRIMARY KEY (owner, position))""",
        _create_feed_sequence,
        """CREATE TABLE seatings (
            owner TEXT NOT NULL,
            player_id TEXT NOT NULL,
            created BIGINT NOT NULL,
            table_id TEXT NOT NULL,
            PRIMARY KEY (owner, player_id, created, table_id)) {clustered}""",
        "CREATE INDEX seatings_by_table ON seatings (table_id)",
        _note_who_is_seated,
    ),
    (
        "ALTER TABLE owners ADD COLUMN max_bytes BIGINT",
        # An owner's stored bytes are the sum of its live things' sizes, and of its rows in counts.
        "ALTER TABLE things ADD COLUMN size BIGINT NOT NULL DEFAULT 0",
        """UPDATE things SET size = length(record) + (
            SELECT coalesce(sum(length(events.record)), 0) FROM events WHERE table_id = things.id)
            WHERE deleted IS NULL""",
        "ALTER TABLE counts ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0",
        """INSERT INTO counts SELECT owner, 0, 0, sum(size) FROM things WHERE deleted IS NULL
            GROUP BY owner ON CONFLICT (owner, slot) DO UPDATE SET bytes = excluded.bytes""",
        "ALTER TABLE events ADD COLUMN waiting BIGINT",
        _mark_deals_and_shoes,
        """CREATE INDEX events_by_waiting ON events (table_id, waiting, last_number)
            WHERE waiting IS NOT NULL""",
        # Its one row holds the Ed25519 private key that signs proofs.
        "CREATE TABLE signing_key (id BIGINT PRIMARY KEY, private_key {blob} NOT NULL)",
        _make_signing_key,
    ),
    (
        """CREATE TABLE arrivals (
            thing_id TEXT NOT NULL,
            player_id TEXT NOT NULL,
            events_before BIGINT NOT NULL,
            PRIMARY KEY (thing_id, player_id)) {clustered}""",
        _note_arrivals,
        _number_rounds,
        _order_keys_by_code_point,
        """CREATE TABLE restores (
            number BIGINT PRIMARY KEY,
            time BIGINT NOT NULL,
            token_salt {blob} NOT NULL)""",
        # From here on, `signing_key.id` rises with each rotation.
        """CREATE TABLE earlier_keys (
            number BIGINT PRIMARY KEY,
            public_key {blob} NOT NULL,
            retired BIGINT NOT NULL)""",
        """CREATE TABLE revocations (
            number BIGINT PRIMARY KEY,
            time BIGINT NOT NULL,
            owner TEXT NOT NULL,
            thing_id TEXT NOT NULL,
            player_id TEXT NOT NULL)""",
        """CREATE TABLE retention (
            feed BIGINT NOT NULL,
            deleted BIGINT NOT NULL,
            announced BIGINT NOT NULL,
            PRIMARY KEY (feed, deleted))""",
    ),
)

VERSION = len(_MIGRATIONS)


def tables(version: int = VERSION) -> list[str]:
    steps = map(str, itertools.chain.from_iterable(_MIGRATIONS[:version]))
    return [step.split()[2] for step in steps if step.startswith("CREATE TABLE")]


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


def is_a_copy(database: str) -> CannotOpen:
    return CannotOpen(
        f"{database} is a copy, whose secrets players may have seen since; "
        "run 'croupier-server restored' on it first."
    )


def still_served(database: str) -> CannotOpen:
    return CannotOpen(f"{database} is in use; stop every server first.")


def upgrade(execute: Execute, dialect: Dialect, version: int, to: int = VERSION) -> None:
    """Migrate a database from `version`, which is 0 if it is empty."""
    for step in itertools.chain.from_iterable(_MIGRATIONS[version:to]):
        if isinstance(step, str):
            execute(step.format(**dialect._asdict()))
        else:
            step(execute, dialect)
