"""One command's view of the things that it named. Nothing here touches the database."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from croupier_server.domain.cards.hand import Hand
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.journal import Event
from croupier_server.store import records
from croupier_server.store.database import Row, now
from croupier_server.store.owners import Owner
from croupier_server.store.things import HAND, Kind, Stored, check_version

T = TypeVar("T")

_RECENT = records.Recent(1024)


@dataclass(slots=True)
class Snapshot:
    """What a batch has read, with the changes of its commands so far."""

    rows: dict[str, Row]
    keys: set[tuple[str, str, str | None]] = field(default_factory=set)
    """Of the keys that the batch asks for, those taken: each with its owner and kind."""
    counts: Counter[str] = field(default_factory=Counter)
    """How many things an owner has, for those with a quota who are creating more."""


class Logged(NamedTuple):
    thing_id: str
    last_number: int
    record: bytes
    round: int


class Transaction:
    """Changes are only noted here, so a command that fails part way leaves nothing behind."""

    __slots__ = ("_snapshot", "changed", "holdings", "logged", "now", "owner", "seatings")

    def __init__(self, snapshot: Snapshot, owner: Owner) -> None:
        self._snapshot = snapshot
        self.owner = owner
        self.now = now()
        self.changed: list[Row] = []
        self.logged: list[Logged] = []
        self.holdings: dict[str, set[str]] = {}
        """For each hand that changed, the decks whose cards it now holds."""
        self.seatings: dict[str, list[str]] = {}
        """For each table that someone joined or left, its players now."""

    def row(self, kind: Kind[T], thing_id: str) -> Row:
        row = self._snapshot.rows.get(thing_id)
        if row is None or not kind.is_live(row, self.owner.name):
            kind.check_id(thing_id)
            raise kind.not_found("id", thing_id)
        return row

    def load(self, kind: Kind[T], thing_id: str) -> Stored[T]:
        row = self.row(kind, thing_id)
        return kind.stored(row, _RECENT.take(thing_id, row.record))

    def load_all(self, kind: Kind[T], ids: Sequence[str]) -> list[Stored[T]]:
        if len(set(ids)) < len(ids):
            raise Refusal(Reason.INVALID_REQUEST, f"Name each {kind.name} only once.")
        return [self.load(kind, thing_id) for thing_id in ids]

    def load_unless_damaged(self, kind: Kind[T], thing_id: str) -> Stored[T] | None:
        try:
            return self.load(kind, thing_id)
        except Refusal as refusal:
            if refusal.reason is not Reason.STORAGE_DAMAGED:
                raise
            return None

    def holders(self, deck_id: str) -> list[Stored[Hand]]:
        """Every hand with a card from the deck, oldest first. A damaged hand holds nothing."""
        mention = deck_id.encode()  # a held card names its deck, which spares decoding other hands
        hands = [
            self.load_unless_damaged(HAND, row.id)
            for row in self._snapshot.rows.values()
            if HAND.is_live(row, self.owner.name) and mention in row.record
        ]
        return sorted(filter(None, hands), key=lambda hand: hand.created)

    def create(
        self, kind: Kind[T], thing_id: str, key: str, value: T, deadline: int | None = None
    ) -> Stored[T]:
        self._check_may_create(kind, key)
        created = time.time_ns() // 1000
        known_by = (thing_id, self.owner.name, kind.name, key or None)
        record = records.encode(value)
        self.changed.append(Row(*known_by, created, self.now, 1, deadline, None, record))
        return Stored(thing_id, key, created, 1, value)

    def save(self, stored: Stored[Any], deadline: int | None = None) -> None:
        """Don't change the value afterwards: the next load may be handed this very object."""
        stored.version += 1
        record = records.encode(stored.value)
        unchanging = self._snapshot.rows[stored.id][:5]
        self.changed.append(Row(*unchanging, self.now, stored.version, deadline, None, record))
        _RECENT.keep(stored.id, record, stored.value)

    def save_hand(self, hand: Stored[Hand]) -> None:
        """Also note which decks' cards it holds, so that each deck can find them."""
        self.save(hand)
        self.holdings[hand.id] = {card.deck_id for card in hand.value.held if card.deck_id}

    def log(self, thing_id: str, events: Sequence[Event], last_number: int, round: int = 0) -> None:
        self.logged.append(Logged(thing_id, last_number, records.encode_events(events), round))

    def delete(self, kind: Kind[T], thing_id: str, expected_version: int | None = None) -> None:
        """A damaged thing can be deleted too. Upkeep removes the row, and any events, later."""
        row = self.row(kind, thing_id)
        self.load_unless_damaged(kind, thing_id)  # a newer thing is not ours to delete
        check_version(row.version, expected_version)
        self.changed.append(row._replace(deleted=self.now))
        if row.kind == HAND.name:
            self.holdings[thing_id] = set()

    def _check_may_create(self, kind: Kind[T], key: str) -> None:
        owner, quotas = self.owner.name, self.owner.quotas
        if (owner, kind.name, key) in self._snapshot.keys:
            raise Refusal(
                Reason.KEY_TAKEN,
                f"You already have a {kind.name} with the key {quote(key)}; "
                "get it by that key, or choose another.",
            )
        if quotas and self._snapshot.counts[owner] >= quotas.things:
            raise Refusal(
                Reason.QUOTA_EXCEEDED,
                f"Your quota is {quotas.things:,} stored decks, hands, tables and games; "
                "delete some.",
            )
