"""The kinds of thing that callers store. This is the only part of the store that knows a game.

A new kind is a subclass of `Kind`, or of `JournaledKind` if it has events, and a place in `KINDS`.
"""

from typing import Any

from croupier_server.store.kinds.cards import DECK, HAND
from croupier_server.store.kinds.games import GAME
from croupier_server.store.kinds.kind import Kind
from croupier_server.store.kinds.tables import TABLE

__all__ = ["DECK", "GAME", "HAND", "KINDS", "TABLE"]

KINDS: dict[str, Kind[Any]] = {kind.name: kind for kind in (DECK, HAND, TABLE, GAME)}
