"""A game and its events, which are always written together."""

import os

from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.deals import close_game
from croupier_server.domain.games.game import Game
from croupier_server.store.journal import LoggedEvent, numbered
from croupier_server.store.things import GAME, Stored, new_id
from croupier_server.store.transaction import Transaction


def create_game(tx: Transaction, key: str, opening: GameChange) -> Stored[Game]:
    stored = tx.create(GAME, new_id(), key, opening.game)
    tx.log(stored.id, opening.events, opening.game.last_event)
    return stored


def start_change(
    tx: Transaction, game_id: str, expected_version: int | None = None
) -> tuple[Stored[Game], GameChange]:
    stored = tx.load(GAME, game_id).expecting(expected_version)
    return stored, GameChange(stored.value, os.urandom)


def save_change(tx: Transaction, stored: Stored[Game], change: GameChange) -> None:
    tx.save(stored)
    tx.log(stored.id, change.events, change.game.last_event)


def delete_game(
    tx: Transaction, game_id: str, expected_version: int | None = None
) -> list[LoggedEvent]:
    """A damaged game has no secret left to reveal, so it goes with no last events."""
    stored = tx.load_unless_damaged(GAME, game_id)
    tx.delete(GAME, game_id, expected_version)
    if stored is None:
        return []
    change = GameChange(stored.value, os.urandom)
    close_game(change)
    tx.log(game_id, change.events, change.game.last_event)
    return numbered(change.events, change.game.last_event, tx.now)
