"""Cards, and the chance that a request shuffles them with."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from google.protobuf.message import Message

from croupier import v1
from croupier_server.domain.cards import notation
from croupier_server.domain.cards.card import PACK, RANKS, SUITS, Card
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import MAX_CARDS_IN_REQUEST, check_limit
from croupier_server.domain.shuffling import Chance
from croupier_server.rpc.convert.scalars import given

T = TypeVar("T")

_RANKS = {0: ""} | dict(enumerate(RANKS, start=v1.RANK_ACE))
_SUITS = {0: ""} | dict(enumerate(SUITS, start=v1.SUIT_CLUBS))

CARDS = {
    code: v1.Card(
        rank=v1.Rank.ValueType(v1.RANK_ACE + RANKS.index(code[0])),
        suit=v1.Suit.Value(f"SUIT_{SUITS[code[1]].name}"),
        code=code,
        text=str(Card.from_code(code)),
    )
    for code in PACK
}
"""The message for each code. A message copies what it is given, so these are never changed."""


def card_message(card: Card) -> v1.Card:
    return v1.Card(text=str(card), error_flag=True) if card.error_flag else CARDS[card.code]


def card_messages(codes: Iterable[str]) -> list[v1.Card]:
    return [CARDS[code] for code in codes]


def read_cards(messages: Sequence[v1.Card], field: str, *, ranks_alone: bool = False) -> list[str]:
    texts = (message.code for message in messages)
    return _read_list(messages, texts, field, partial(_read, ranks_alone=ranks_alone))


def read_card_texts(texts: Sequence[str], field: str) -> list[str]:
    """A game's cards, which may include jokers."""
    return _read_list(texts, texts, field, partial(read_text, jokers=True))


def read_card(message: v1.Card, field: str, *, ranks_alone: bool = False) -> str:
    codes = _read(message, field, ranks_alone)
    if len(codes) != 1:
        raise _not_a_card(field, f"give exactly one card, not {quote(message.code)}.")
    return codes[0]


def read_text(
    text: str, field: str, *, ranks_alone: bool = False, jokers: bool = False
) -> list[str]:
    try:
        return notation.parse_cards(text, ranks_alone=ranks_alone, jokers=jokers)
    except Refusal as refusal:
        raise Refusal(refusal.reason, f"In {field}: {refusal}") from None


def card_or_illegal(message: v1.Card) -> Card:
    try:
        return Card.from_code(read_card(message, "card"))
    except Refusal:
        return Card.illegal()


def system_chance() -> Chance:
    return Chance(os.urandom(32))


def chance(request: Message) -> Chance:
    seed = given(request, "seed")
    return system_chance() if seed is None else Chance.from_seed(seed)


def _read_list(
    entries: Sequence[T], texts: Iterable[str], field: str, read: Callable[[T, str], list[str]]
) -> list[str]:
    check_limit("cards in a request", len(entries), MAX_CARDS_IN_REQUEST)
    notation.check_text_length(sum(map(len, texts)))
    codes: list[str] = []
    for index, entry in enumerate(entries):
        codes += read(entry, f"{field}[{index}]" if len(entries) > 1 else field)
        check_limit("cards in a request", len(codes), MAX_CARDS_IN_REQUEST)
    return codes


def _read(message: v1.Card, field: str, ranks_alone: bool) -> list[str]:
    rank, suit = _RANKS.get(message.rank), _SUITS.get(message.suit)
    if message.error_flag or rank is None or suit is None:
        raise _not_a_card(field, "the card is illegal; give one of the 52.")
    codes = read_text(message.code, field, ranks_alone=ranks_alone)
    if not codes:
        if not rank or not (suit or ranks_alone):
            raise _not_a_card(field, "give the card's code, or its rank and suit.")
        return [rank + suit]
    if any(rank not in ("", code[0]) or suit not in ("", code[1:]) for code in codes):
        raise _not_a_card(field, "the code disagrees with the rank or suit; give one or the other.")
    return codes


def _not_a_card(field: str, way_out: str) -> Refusal:
    return Refusal(Reason.INVALID_CARD, f"In {field}: {way_out}")
