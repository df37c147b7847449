"""Reading cards as people write them: `AS`, `10h`, `♠A`, `ace of spades`, `🂡`."""

import re
import unicodedata
from collections.abc import Iterable

from croupier_server.domain.cards.card import RANKS, Suit
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import (
    MAX_CARD_TEXT_CHARACTERS,
    MAX_CARDS_IN_REQUEST,
    check_limit,
)

ANY_JOKER = "X"
"""What "joker" reads as, since it doesn't say which of the two."""

_RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king"
_RANK_WORDS = dict(zip(_RANK_NAMES.split(), RANKS, strict=True))
_RANK_SIGNS = {"10": "T"} | {rank.lower(): rank for rank in RANKS}
_RANKS = _RANK_WORDS | _RANK_SIGNS | {"0": "T"}

_SUIT_WORDS = {word: suit.letter for suit in Suit for word in (suit.value, suit.value[:-1])}
_SUIT_SYMBOLS = dict(zip("♣♧♦♢♥♡❤♠♤", "CCDDHHHSS", strict=True))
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
_JOKER = _form(f"(?P<code>X[12])(?![0-9])|joker|[🂿🃏🃟]{_STYLE}")
# Brackets and quotes separate cards too, so that lists can be pasted from programs and poker sites.
_BETWEEN = r"""\s,;|/\[\](){}'"‘’“”"""
_SEPARATORS = re.compile(f"[{_BETWEEN}]*")
_PIECE = re.compile(f"[^{_BETWEEN}]+")
# 1 or 11 is an ace only when it stands alone, so that 16 is never read as an ace and a six.
_ACE_BY_VALUE = re.compile(f"(?<![^{_BETWEEN}])11?(?![^{_BETWEEN}])")


def parse_cards(text: str, *, ranks_alone: bool = False, jokers: bool = False) -> list[str]:
    """The codes of a list of cards. With `ranks_alone`, a card with no suit gives its rank."""
    check_text_length(len(text))
    cards: list[str] = []
    position = _skip_separators(text, 0)
    while position < len(text):
        if joker := _JOKER.match(text, position):
            if not jokers:
                raise _refusal(
                    joker[0],
                    position,
                    "is a joker, and only games have them; leave it out, or create a game",
                )
            card, end = (joker["code"] or ANY_JOKER).upper(), joker.end()
        else:
            card, end = _read_card(text, position, ranks_alone)
        cards.append(card)
        check_limit("cards in a request", len(cards), MAX_CARDS_IN_REQUEST)
        position = _skip_separators(text, end)
    return cards


def parse_ranks(text: str) -> list[str]:
    ranks = parse_cards(text, ranks_alone=True)
    if suited := [card for card in ranks if len(card) > 1]:
        raise Refusal(Reason.INVALID_CARD, f"Give ranks alone, such as 9 T J, not {suited[0]}.")
    if number := _ACE_BY_VALUE.search(text):  # outside blackjack, 11 may as well be a jack
        raise _refusal(number[0], number.start(), "is not a rank; write A for an ace, J for a jack")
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
    if ranks_alone and (match := _ACE_BY_VALUE.match(text, position)):
        return "A", match.end()
    piece = _PIECE.findall(text, position, position + 100)[0]
    if letter := next((one for one in piece if one.isalpha() and not one.isascii()), None):
        name = unicodedata.name(letter, "letter").title()
        raise _refusal(
            piece,
            position,
            f"is not a card, as it has U+{ord(letter):04X}, {name}; use the plain letters A to Z",
        )
    examples = "T, AS, 10h or ace of spades" if ranks_alone else "AS, 10h, Q♣ or ace of spades"
    raise _refusal(piece, position, f"is not a card; write one like {examples}")


def _refusal(piece: str, position: int, why: str) -> Refusal:
    return Refusal(Reason.INVALID_CARD, f"{quote(piece)} at position {position + 1} {why}.")
