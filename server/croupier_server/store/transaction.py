"""One owner's decks, hands and tables, within one transaction."""

import time
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from croupier_server.domain.cards.hand import Hand
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import check_name
from croupier_server.store import records
from croupier_server.store.interface import Session, now
from croupier_server.store.owners import Owner
from croupier_server.store.things import HAND, Kind, Stored

T = TypeVar("T")

_SELECT = (
    "SELECT id, key, created, version, record FROM things "
    "WHERE owner = ? AND kind = ? AND deleted IS NULL "
)
_BY_ID = _SELECT + "AND id = ?"
_BY_KEY = _SELECT + "AND key = ?"
_RECENT = records.Recent(1024)


class Transaction:
    """What a writing transaction loads stays locked until it ends."""

    __slots__ = ("now", "owner", "session")

    def __init__(self, session: Session, owner: Owner) -> None:
        self.session = session
        self.owner = owner
        self.now = now()

    def load(self, kind: Kind[T], thing_id: str) -> Stored[T]:
        kind.check_id(thing_id)
        row = self.session.execute(
            _BY_ID + self.session.for_update, (self.owner.name, kind.name, thing_id)
        ).fetchone()
        if row is None:
            raise kind.not_found("id", thing_id)
        return _stored(kind, row)

    def load_all(self, kind: Kind[T], ids: Sequence[str]) -> list[Stored[T]]:
        if len(set(ids)) < len(ids):
            raise Refusal(Reason.INVALID_REQUEST, f"Name each {kind.name} only once.")
        # Locked in one order, so that two transactions don't each hold what the other wants.
        loaded = {thing_id: self.load(kind, thing_id) for thing_id in sorted(ids)}
        return [loaded[thing_id] for thing_id in ids]

    def find(self, kind: Kind[T], thing_id: str, key: str) -> Stored[T]:
        if bool(thing_id) == bool(key):
            raise Refusal(Reason.INVALID_REQUEST, f"Give either {kind.name}_id or key.")
        if thing_id:
            return self.load(kind, thing_id)
        row = self._row_with_key(kind, key)
        if row is None:
            raise kind.not_found("key", key)
        return _stored(kind, row)

    def page(self, kind: Kind[T], after: tuple[int, str], size: int) -> list[Stored[T]]:
        """The oldest things that come after a creation time and id."""
        rows = self.session.execute(
            _SELECT + "AND (created, id) > (?, ?) ORDER BY created, id LIMIT ?",
            (self.owner.name, kind.name, *after, size),
        ).fetchall()
        return [_stored(kind, row) for row in rows]

    def create(
        self, kind: Kind[T], thing_id: str, key: str, value: T, deadline: int | None = None
    ) -> Stored[T]:
        self._check_may_create(kind, key)
        created = time.time_ns() // 1000
        self.session.execute(
            "INSERT INTO things (id, owner, kind, key, created, changed, version, deadline, record)"
            " VALUES (?, ?, ?, ?, ?, ?, 1, ?, ?)",
            (
                *(thing_id, self.owner.name, kind.name, key or None),
                *(created, self.now, deadline, records.encode(value)),
            ),
        )
        return Stored(thing_id, key, created, 1, value)

    def save(self, stored: Stored[Any], deadline: int | None = None) -> None:
        """Don't change the value afterwards: the next load may be handed this very object."""
        stored.version += 1
        record = records.encode(stored.value)
        self.session.execute(
            "UPDATE things SET changed = ?, version = ?, deadline = ?, record = ? WHERE id = ?",
            (self.now, stored.version, deadline, record, stored.id),
        )
        _RECENT.keep(stored.id, record, stored.value)

    def save_hand(self, hand: Stored[Hand]) -> None:
        """Also note which decks' cards it holds, so that each deck can find them."""
        self.save(hand)
        self._set_holdings(hand.id, {card.deck_id for card in hand.value.held if card.deck_id})

    def delete(self, stored: Stored[Any]) -> None:
        """Free the key and drop the contents. Upkeep removes the row, and any events, later."""
        self.session.execute(
            "UPDATE things SET deleted = ?, key = NULL, deadline = NULL, record = ? WHERE id = ?",
            (self.now, b"", stored.id),
        )
        self._set_holdings(stored.id, ())

    def holders(self, deck_id: str) -> list[Stored[Hand]]:
        """Every hand with a card from a deck that this transaction has loaded."""
        hands: dict[str, Stored[Hand] | None] = {}
        # A card can pass on while its hand is being locked, so look again until all are locked.
        while unlocked := self._holder_ids(deck_id) - hands.keys():
            for hand_id in sorted(unlocked):
                row = self.session.execute(
                    _BY_ID + self.session.for_update, (self.owner.name, HAND.name, hand_id)
                ).fetchone()
                hands[hand_id] = _stored(HAND, row) if row else None
        return sorted(filter(None, hands.values()), key=lambda hand: hand.created)

    def _holder_ids(self, deck_id: str) -> set[str]:
        rows = self.session.execute("SELECT hand_id FROM holdings WHERE deck_id = ?", (deck_id,))
        return {hand_id for (hand_id,) in rows.fetchall()}

    def _set_holdings(self, hand_id: str, deck_ids: Iterable[str]) -> None:
        self.session.execute("DELETE FROM holdings WHERE hand_id = ?", (hand_id,))
        for deck_id in deck_ids:
            self.session.execute("INSERT INTO holdings VALUES (?, ?)", (deck_id, hand_id))

    def _row_with_key(self, kind: Kind[T], key: str) -> Any:
        check_name("key", key)
        return self.session.execute(_BY_KEY, (self.owner.name, kind.name, key)).fetchone()

    def _check_may_create(self, kind: Kind[T], key: str) -> None:
        quotas = self.owner.quotas
        if key or quotas:
            self.session.lock(f"create {self.owner.name}".encode())
        if key and self._row_with_key(kind, key):
            raise Refusal(
                Reason.KEY_TAKEN,
                f"You already have a {kind.name} with the key {quote(key)}; "
                "get it by that key, or choose another.",
            )
        if quotas:
            (count,) = self.session.execute(
                "SELECT count(*) FROM things WHERE owner = ? AND deleted IS NULL",
                (self.owner.name,),
            ).fetchone()
            if count >= quotas.things:
                raise Refusal(
                    Reason.QUOTA_EXCEEDED,
                    f"Your quota is {quotas.things:,} stored decks, hands and tables; delete some.",
                )


def _stored(kind: Kind[T], row: Any) -> Stored[T]:
    thing_id, key, created, version, record = row
    value = _RECENT.take(thing_id, record) or kind.reader.decode(record)
    return Stored(thing_id, key or "", created, version, value)
