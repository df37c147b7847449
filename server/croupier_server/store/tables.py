"""A table and its events, which are always written together."""

import os

from croupier_server.domain.blackjack.events import PlayerJoined, PlayerLeft
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.opening import close_table
from croupier_server.domain.blackjack.table import Table
from croupier_server.store.journal import LoggedEvent, numbered
from croupier_server.store.things import TABLE, Stored, new_id
from croupier_server.store.transaction import Transaction


def create_table(tx: Transaction, key: str, opening: Move) -> Stored[Table]:
    stored = tx.create(TABLE, new_id(), key, opening.table, opening.table.deadline)
    _log(tx, stored.id, opening)
    return stored


def start_move(tx: Transaction, table_id: str) -> tuple[Stored[Table], Move]:
    stored = tx.load(TABLE, table_id)
    return stored, Move(stored.value, tx.now, os.urandom)


def save_move(tx: Transaction, stored: Stored[Table], move: Move) -> None:
    if move.events:
        tx.save(stored, move.table.deadline)
        _log(tx, stored.id, move)


def delete_table(tx: Transaction, table_id: str) -> list[LoggedEvent]:
    """A damaged table cannot be settled, so it goes with no last events."""
    stored = tx.load_unless_damaged(TABLE, table_id)
    tx.delete(TABLE, table_id)
    if stored is None:
        tx.seatings[table_id] = []
        return []
    move = Move(stored.value, tx.now, os.urandom)
    close_table(move)
    _log(tx, table_id, move)
    return numbered(move.events, move.table.last_event, tx.now, move.table.round)


def _log(tx: Transaction, table_id: str, move: Move) -> None:
    tx.log(table_id, move.events, move.table.last_event, move.table.round)
    if not {PlayerJoined, PlayerLeft}.isdisjoint(map(type, move.events)):
        tx.seatings[table_id] = [seat.player_id for seat in move.table.seats]
