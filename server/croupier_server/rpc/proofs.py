"""Gathering a deal's or a shoe's proof from its history, and signing it."""

from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Any

from croupier import v1
from croupier_server.auth.permissions import not_allowed
from croupier_server.auth.signing import signing_key
from croupier_server.domain.blackjack.events import PlayerLeft, SeedAdded, ShoeCommitted
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.games.events import GameCreated
from croupier_server.domain.games.evidence import DealEvidence
from croupier_server.rpc.convert.events import KIND_FIELDS, fill_event, fill_fields
from croupier_server.store.kinds import GAME, TABLE
from croupier_server.store.kinds.journaled import LoggedEvent
from croupier_server.store.reading.event_ranges import EventRange, History
from croupier_server.store.reading.reader import Reader
from croupier_server.store.reading.shared_history import SharedHistory

MAX_PROOF_BYTES = 3 * 1024 * 1024
"""A gRPC client accepts 4 MiB by default. A hand of poker takes under 12 KB."""


class _EventList:
    """This collects a proof's events, and refuses the proof as soon as it is too large."""

    def __init__(self, history: History, messages: Any, number: int, viewer: str = "") -> None:
        self._cycle, self._messages = history.kind.life_cycle, messages
        self._number, self._viewer, self._bytes = number, viewer, 0

    def extend(self, events: Iterable[LoggedEvent], blank: Container[int] = ()) -> None:
        """Give only the kind of an event that is about another deal or shoe, or is in `blank`."""
        for logged in events:
            message = self._messages.add(number=logged.number)
            is_ours = self._cycle.number_in(logged.event) in (0, self._number)
            if is_ours and logged.number not in blank:
                fill_event(message, logged, self._viewer)
                _clear_private_text(message)
            else:
                getattr(message, KIND_FIELDS[type(logged.event).__name__]).SetInParent()
            self._bytes += message.ByteSize()
        _check_size(self._bytes)


async def deal_proof(reader: Reader, game_id: str, deal: int, viewer: str, audit: bool) -> v1.Proof:
    history = await SharedHistory.open(reader, GAME, game_id)
    found, first = await _permitted_range(reader, history, deal), await history.event(1)
    assert isinstance(first.event, GameCreated)
    proof = v1.Proof(game_id=game_id, number=deal, viewer=viewer)
    events = _EventList(history, proof.game_events, deal, viewer)
    events.extend([first, *found.preparation])
    if not found.numbers:
        return proof
    evidence = DealEvidence(first.event, viewer)
    previous_end = found.previous_end or await history.end_before_commitment(deal)
    async for page in history.pages(range(previous_end + 1, found.numbers.stop)):
        for logged in page:
            is_during = logged.number in found.numbers
            (evidence.during_deal if is_during else evidence.before_deal)(logged.event)
        events.extend(logged for logged in page if logged.number in found.numbers)
    for pile in evidence.piles.values():
        fill_fields(proof.piles.add(), pile, viewer)
    proof.secret = evidence.secret
    if seal := evidence.seal:
        proof.by_marker.extend(seal.by_marker)
        proof.by_card.extend(seal.by_card)
        for opening in seal.openings(range(evidence.size) if audit else evidence.cards_seen):
            proof.openings.add(**opening._asdict())
    return proof


async def shoe_proof(reader: Reader, table_id: str, shoe: int) -> v1.Proof:
    history = await SharedHistory.open(reader, TABLE, table_id)
    preparation, numbers, _ = await _permitted_range(reader, history, shoe)
    if numbers:
        numbers = range(await history.start_of_bets(numbers.start), numbers.stop)
    committed = preparation[0].event
    assert isinstance(committed, ShoeCommitted)
    if committed.last_update:
        preparation = [await history.event(committed.last_update), *preparation]
    proof = v1.Proof(table_id=table_id, number=shoe)
    events = _EventList(history, proof.table_events, shoe)
    events.extend([await history.event(1)])
    events.extend(logged for logged in preparation if logged.number not in numbers)
    departed = await _events_of_departed(history, numbers, reader.after)
    async for page in history.pages(numbers):
        events.extend(page, blank=departed)
    proof.secret = bytes.fromhex(proof.table_events[-1].shoe_revealed.secret)
    return proof


async def _events_of_departed(history: History, numbers: range, after: int) -> set[int]:
    """Find the events in `numbers` that are about a player who had left by event `after`.

    A proof goes back to its first round's bets, which may be before a token's start.
    Seeds are never listed, since a shoe can't be checked without all of its seeds.
    """
    departed: set[int] = set()
    seated = defaultdict[str, list[int]](list)
    async for page in history.pages(range(numbers.start, min(numbers.stop, after + 1))):
        for number, _, event, _ in page:
            if (player := getattr(event, "player_id", "")) and not isinstance(event, SeedAdded):
                seated[player].append(number)
            if isinstance(event, PlayerLeft):
                departed.update(seated.pop(player))
    return departed


async def signed(reader: Reader, proof: v1.Proof, token_key: bytes) -> v1.SignedProof:
    _check_size(len(content := proof.SerializeToString()))
    key = await signing_key(reader, token_key)
    return v1.SignedProof(
        proof=content,
        signature=key.sign(b"croupier-proof-v1" + content),
        public_key=key.public_key().public_bytes_raw(),
    )


def _clear_private_text(event: v1.Event | v1.GameEvent) -> None:
    """A proof is made to be shared, and neither a name nor a hidden note bears on the cards."""
    if isinstance(event, v1.Event):
        if event.HasField("player_joined"):
            event.player_joined.ClearField("name")
    elif event.HasField("note_set") and not event.note_set.seen_by.everyone:
        event.note_set.ClearField("text")


async def _permitted_range(reader: Reader, history: History, number: int) -> EventRange:
    found = await history.deal_or_shoe(number)
    cycle, last, first_allowed = history.kind.life_cycle, found.preparation[-1], reader.after + 1
    if found.numbers and found.numbers.start < first_allowed:
        raise not_allowed(
            f"get the proof of a {cycle.noun} that started before event {first_allowed}"
        )
    if isinstance(last.event, cycle.abandoned) and last.number < first_allowed:
        raise not_allowed(f"get the proof of a {cycle.noun} abandoned before event {first_allowed}")
    return found


def _check_size(size: int) -> None:
    if size > MAX_PROOF_BYTES:
        raise Refusal(
            Reason.LIMIT_EXCEEDED,
            f"The limit on bytes in a proof is {MAX_PROOF_BYTES:,}, and this one passes it; "
            "keep later deals shorter. A shoe or an open deal can be verified from the history.",
        )
