"""Deleting a thing of any kind just as its own RPC does, with any last events."""

from collections.abc import Callable
from typing import Any

from croupier_server.store import games, tables
from croupier_server.store.things import GAME, TABLE, Kind
from croupier_server.store.transaction import Transaction

_WITH_LAST_EVENTS: dict[str, Callable[[Transaction, str], object]] = {
    GAME.name: games.delete_game,
    TABLE.name: tables.delete_table,
}


def delete(tx: Transaction, kind: Kind[Any], thing_id: str) -> None:
    if close := _WITH_LAST_EVENTS.get(kind.name):
        close(tx, thing_id)
    else:
        tx.delete(kind, thing_id)
