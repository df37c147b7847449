"""A table and its events, which are always written together."""

import os
from typing import NamedTuple

from croupier_server.domain.blackjack.events import Event
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.opening import close_table
from croupier_server.domain.blackjack.table import Table
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store import records
from croupier_server.store.things import TABLE, Stored, new_id
from croupier_server.store.transaction import Transaction


class LoggedEvent(NamedTuple):
    number: int
    time: int
    event: Event


class EventPage(NamedTuple):
    events: list[LoggedEvent]
    more: bool
    table_deleted: bool


def create_table(tx: Transaction, key: str, opening: Move) -> Stored[Table]:
    stored = tx.create(TABLE, new_id(), key, opening.table, opening.table.deadline)
    _log(tx, stored, opening)
    return stored


def start_move(tx: Transaction, table_id: str) -> tuple[Stored[Table], Move]:
    stored = tx.load(TABLE, table_id)
    return stored, Move(stored.value, tx.now, os.urandom)


def save_move(tx: Transaction, stored: Stored[Table], move: Move) -> None:
    if move.events:
        tx.save(stored, move.table.deadline)
        _log(tx, stored, move)


def delete_table(tx: Transaction, table_id: str) -> list[LoggedEvent]:
    stored, move = start_move(tx, table_id)
    close_table(move)
    _log(tx, stored, move)
    tx.delete(stored)
    return _numbered(move.events, move.table.last_event, tx.now)


def read_events(tx: Transaction, table_id: str, after: int, size: int) -> EventPage:
    """A deleted table's events stay readable until upkeep removes it."""
    TABLE.check_id(table_id)
    row = tx.session.execute(
        "SELECT deleted, (SELECT max(last_number) FROM events WHERE table_id = ?) "
        "FROM things WHERE id = ? AND owner = ? AND kind = ?",
        (table_id, table_id, tx.owner.name, TABLE.name),
    ).fetchone()
    if row is None or row[1] is None:
        raise TABLE.not_found("id", table_id)
    deleted, latest = row
    if not 0 <= after <= latest:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"Set after to between 0 and {latest}, the table's latest event, not {after}.",
        )
    end = min(after + size, latest)
    # A row holds one move's events, so the page may end inside the first row at or past `end`.
    rows = tx.session.execute(
        "SELECT last_number, time, record FROM events WHERE table_id = ? AND last_number > ? "
        "AND last_number <= (SELECT min(last_number) FROM events "
        "WHERE table_id = ? AND last_number >= ?) ORDER BY last_number",
        (table_id, after, table_id, end),
    ).fetchall()
    events = [
        logged
        for last_number, time, record in rows
        for logged in _numbered(records.decode_events(record), last_number, time)
        if after < logged.number <= end
    ]
    return EventPage(events, end < latest, deleted is not None)


def _log(tx: Transaction, stored: Stored[Table], move: Move) -> None:
    tx.session.execute(
        "INSERT INTO events VALUES (?, ?, ?, ?)",
        (stored.id, move.table.last_event, tx.now, records.encode_events(move.events)),
    )
    tx.session.announce(stored.id)


def _numbered(events: list[Event], last_number: int, time: int) -> list[LoggedEvent]:
    first = last_number - len(events) + 1
    return [LoggedEvent(number, time, event) for number, event in enumerate(events, first)]
