"""The kinds of thing that callers store: decks, hands, tables and games."""

import re
import secrets
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from croupier_server.domain.blackjack.events import TABLE_EVENTS
from croupier_server.domain.blackjack.table import Table
from croupier_server.domain.cards.deck import Deck
from croupier_server.domain.cards.hand import Hand
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games.events import GAME_EVENTS
from croupier_server.domain.games.game import Game
from croupier_server.store.database import Row
from croupier_server.store.records import EventReader, Reader

T = TypeVar("T")

ID = re.compile("[0-9a-f]{32}")


def new_id() -> str:
    return secrets.token_hex(16)


def check_version(version: int, expected: int | None) -> None:
    if expected is not None and expected != version:
        raise Refusal(
            Reason.STALE_VERSION,
            f"The version is {version}, not {expected}; get it again and decide afresh.",
        )


@dataclass(slots=True)
class Stored(Generic[T]):
    id: str
    key: str
    created: int
    """Unix microseconds."""
    version: int
    value: T

    def expecting(self, version: int | None) -> "Stored[T]":
        check_version(self.version, version)
        return self


@dataclass(frozen=True, slots=True)
class Kind(Generic[T]):
    name: str
    reader: Reader[T]
    missing: Reason
    events: EventReader = EventReader(())  # noqa: RUF009 (a reader never changes)
    page_bytes: int | None = None
    """For large events: a page of them ends with the change that passes this many, as stored."""

    def check_id(self, thing_id: str) -> None:
        if not thing_id:
            raise Refusal(Reason.INVALID_REQUEST, f"Give the {self.name}'s id.")
        if not ID.fullmatch(thing_id):
            raise self.not_found("id", thing_id)

    def is_live(self, row: Row, owner: str) -> bool:
        return row.kind == self.name and row.owner == owner and row.deleted is None

    def stored(self, row: Row, decoded: T | None = None) -> Stored[T]:
        value = decoded or self.reader.decode(row.record, f"{self.name} {row.id}")
        return Stored(row.id, row.key or "", row.created, row.version, value)

    def not_found(self, field: str, value: str) -> Refusal:
        return Refusal(
            self.missing,
            f"You have no {self.name} with the {field} {quote(value)}; "
            f"list your {self.name}s, or create one.",
        )


DECK = Kind("deck", Reader(Deck), Reason.DECK_NOT_FOUND)
HAND = Kind("hand", Reader(Hand), Reason.HAND_NOT_FOUND)
TABLE = Kind("table", Reader(Table), Reason.TABLE_NOT_FOUND, EventReader(TABLE_EVENTS))
GAME = Kind("game", Reader(Game), Reason.GAME_NOT_FOUND, EventReader(GAME_EVENTS), 128 * 1024)
KINDS: dict[str, Kind[Any]] = {kind.name: kind for kind in (DECK, HAND, TABLE, GAME)}
