"""A game and its events as messages, for one viewer.

A message for each of 1,000 cards would cost many times what the play did. So the contract gives
every list of a game's cards the same field number, and they are merged in as ready-made bytes.
"""

from collections.abc import Iterable
from dataclasses import is_dataclass
from functools import lru_cache
from typing import Any

from croupier import v1
from croupier_server.domain.games.card_set import card_set, read_face
from croupier_server.domain.games.events import Shown
from croupier_server.domain.games.game import NOBODY, Deal, Game
from croupier_server.rpc.convert.cards import CARDS
from croupier_server.rpc.convert.events import kind_fields
from croupier_server.rpc.convert.scalars import set_milliseconds
from croupier_server.store.journal import LoggedEvent
from croupier_server.store.things import Stored

_KIND_FIELDS = kind_fields(v1.GameEvent)


def fill_game(message: v1.Game, stored: Stored[Game], viewer: str) -> None:
    game = stored.value
    message.id, message.key, message.version = stored.id, stored.key, stored.version
    message.note, message.stacked, message.last_event = game.note, bool(game.stack), game.last_event
    set_milliseconds(message.create_time, stored.created // 1000)
    if game.deal:
        _fill_deal(message.deal, game.deal)
    _fill_deal(message.next_deal, game.next_deal)
    card_fields = _card_fields(game.codes)
    for pile in game.piles.values():
        shown = message.piles.add(name=pile.name, size=len(pile.cards))
        if pile.seen_by.everyone:
            shown.seen_by.everyone = True
        elif pile.seen_by.players:
            shown.seen_by.players.extend(pile.seen_by.players)
        shown.MergeFromString(pile.as_seen_by(viewer).translate(card_fields).encode("latin-1"))


def game_events(events: Iterable[LoggedEvent], viewer: str) -> list[v1.GameEvent]:
    messages = []
    for logged in events:
        messages.append(message := v1.GameEvent(number=logged.number))
        set_milliseconds(message.time, logged.time)
        _fill(getattr(message, _KIND_FIELDS[type(logged.event).__name__]), logged.event, viewer)
    return messages


def _fill(message: Any, source: Any, viewer: str) -> None:
    """The contract and the domain give each field the same name."""
    message.SetInParent()
    for name in source.__dataclass_fields__:
        value = getattr(source, name)
        if isinstance(value, str | int):
            setattr(message, name, value)
        elif isinstance(value, Shown):
            message.MergeFromString(b"".join(map(_card_field, value.as_seen_by(viewer))))
        elif not value or value == NOBODY:
            continue
        elif is_dataclass(value):
            _fill(getattr(message, name), value, viewer)
        elif is_dataclass(value[0]):
            for item in value:
                _fill(getattr(message, name).add(), item, viewer)
        else:
            getattr(message, name).extend(value)


def _fill_deal(message: v1.Deal, deal: Deal) -> None:
    message.number, message.commitment = deal.number, deal.commitment
    if deal.seeds:
        message.seeds.extend(deal.seed_texts)


@lru_cache(maxsize=8192)
def _card_field(face: str) -> bytes:
    code, face_up = read_face(face)
    standard = CARDS.get(code, v1.Card())
    card = v1.GameCard(code=code, rank=standard.rank, suit=standard.suit, face_up=face_up)
    return v1.Pile(cards=[card]).SerializeToString()


@lru_cache(maxsize=64)
def _card_fields(codes: str) -> list[str]:
    """A table for `str.translate`, from each character of a run to its card's bytes."""
    return [_card_field(face).decode("latin-1") for face in card_set(codes).face_of.values()]
