"""Reading cards as people write them: `AS`, `10h`, `♠A`, `ace of spades`, `🂡`."""

import re
from collections.abc import Iterable

from croupier_server.domain.cards.card import RANKS, Suit
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import (
    MAX_CARD_TEXT_CHARACTERS,
    MAX_CARDS_IN_REQUEST,
    check_limit,
)

_RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king"
_RANK_WORDS = dict(zip(_RANK_NAMES.split(), RANKS, strict=True))
_RANK_SIGNS = {"10": "T"} | {rank.lower(): rank for rank in RANKS}
_RANKS = _RANK_WORDS | _RANK_SIGNS | {"0": "T"}

_SUIT_WORDS = {word: suit.letter for suit in Suit for word in (suit.value, suit.value[:-1])}
_SUIT_SYMBOLS = dict(zip("♣♧♦♢♥♡♠♤", "CCDDHHSS", strict=True))
_SUITS = _SUIT_WORDS | _SUIT_SYMBOLS | {suit.letter.lower(): suit.letter for suit in Suit}

# Unicode gives each suit a row of sixteen, with a knight between the jack and the queen.
_PICTURES = {
    chr(0x1F0A1 + 16 * row + column): rank + suit
    for row, suit in enumerate("SHDC")
    for column, rank in enumerate("A23456789TJ-QK")
    if rank != "-"
}


def _any_of(choices: Iterable[str]) -> str:
    return "|".join(choices)


_SPACE = r"(?u:\s)"
_STYLE = "[\ufe0e\ufe0f]?"
_SIGN = f"{_any_of(_RANK_SIGNS)}|0"
_SYMBOL = _any_of(_SUIT_SYMBOLS)


def _form(pattern: str) -> re.Pattern[str]:
    # ASCII keeps case folding from reading the long s or the kelvin sign as S and K.
    return re.compile(pattern, re.ASCII | re.IGNORECASE)


_CARD_FORMS = (
    _form(
        f"(?P<rank>{_any_of(_RANKS)}){_SPACE}+of{_SPACE}+"
        f"(?P<suit>{_any_of(_SUIT_WORDS)}|{_SYMBOL}){_STYLE}"
    ),
    _form(f"(?!{_any_of(_RANK_WORDS)})(?P<rank>{_SIGN})(?P<suit>[cdhs]|{_SYMBOL}){_STYLE}"),
    _form(f"(?P<suit>[cdhs]|{_SYMBOL}){_STYLE}(?P<rank>{_SIGN})"),
    # A symbol that touches the next rank belongs to that one.
    _form(f"(?P<rank>{_SIGN}){_SPACE}+(?P<suit>{_SYMBOL})(?!{_STYLE}(?:{_SIGN})){_STYLE}"),
    _form(f"(?P<suit>{_SYMBOL}){_STYLE}{_SPACE}+(?P<rank>{_SIGN})"),
)
_PICTURE = _form(f"(?P<picture>{_any_of(_PICTURES)}){_STYLE}")
_RANK_ALONE = _form(f"{_any_of(_RANK_WORDS)}|{_any_of(_RANK_SIGNS)}")
_SEPARATORS = re.compile(r"[\s,;]*")
_PIECE = re.compile(r"[^\s,;]+")


def parse_cards(text: str, *, ranks_alone: bool = False) -> list[str]:
    """The codes of a list of cards. With `ranks_alone`, a card with no suit gives its rank."""
    check_text_length(len(text))
    cards: list[str] = []
    position = _skip_separators(text, 0)
    while position < len(text):
        card, end = _read_card(text, position, ranks_alone)
        cards.append(card)
        check_limit("cards in a request", len(cards), MAX_CARDS_IN_REQUEST)
        position = _skip_separators(text, end)
    return cards


def parse_ranks(text: str) -> list[str]:
    ranks = parse_cards(text, ranks_alone=True)
    if suited := [card for card in ranks if len(card) > 1]:
        raise Refusal(Reason.INVALID_CARD, f"Give ranks alone, such as 9 T J, not {suited[0]}.")
    return ranks


def check_text_length(characters: int) -> None:
    check_limit("characters of card text", characters, MAX_CARD_TEXT_CHARACTERS)


def _skip_separators(text: str, position: int) -> int:
    match = _SEPARATORS.match(text, position)
    return match.end() if match else position


def _read_card(text: str, position: int, ranks_alone: bool) -> tuple[str, int]:
    for form in _CARD_FORMS:
        if match := form.match(text, position):
            return _RANKS[match["rank"].lower()] + _SUITS[match["suit"].lower()], match.end()
    if match := _PICTURE.match(text, position):
        return _PICTURES[match["picture"]], match.end()
    if ranks_alone and (match := _RANK_ALONE.match(text, position)):
        return _RANKS[match[0].lower()], match.end()
    piece = _PIECE.findall(text, position, position + 100)[0]
    examples = "T, AS, 10h or ace of spades" if ranks_alone else "AS, 10h, Q♣ or ace of spades"
    raise Refusal(
        Reason.INVALID_CARD,
        f"{quote(piece)} at position {position + 1} is not a card; write one like {examples}.",
    )
