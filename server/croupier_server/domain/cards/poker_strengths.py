"""The strength and name of any five cards. PokerKit decides which beats which.

Five cards have one of 7,462 strengths, so PokerKit is asked about each once. The weights of five
cards add up to a key, which finds their strength some hundred times faster than asking again.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import combinations_with_replacement

from croupier_server.domain.cards.card import PACK, SUITS

_RANKS = "AKQJT98765432"
_WORDS = "ace king queen jack ten nine eight seven six five four three two"
_NAMES = dict(zip(_RANKS, _WORDS.split(), strict=True))
_PLURALS = {rank: "sixes" if rank == "6" else f"{name}s" for rank, name in _NAMES.items()}

# A key is a number in base 8, with a digit that counts each suit and above those one for each rank.
_SUIT_WEIGHTS = {suit: 8**digit for digit, suit in enumerate(SUITS)}
_RANK_WEIGHTS = {rank: 8**digit for digit, rank in enumerate(_RANKS)}
_SUIT_SPAN = 8 ** len(SUITS)
_ONE_SUIT = {5 * weight for weight in _SUIT_WEIGHTS.values()}
WEIGHTS = {code: _RANK_WEIGHTS[code[0]] * _SUIT_SPAN + _SUIT_WEIGHTS[code[1]] for code in PACK}


class Category(StrEnum):
    HIGH_CARD = auto()
    ONE_PAIR = auto()
    TWO_PAIR = auto()
    THREE_OF_A_KIND = auto()
    STRAIGHT = auto()
    FLUSH = auto()
    FULL_HOUSE = auto()
    FOUR_OF_A_KIND = auto()
    STRAIGHT_FLUSH = auto()


_TEXTS = {
    Category.HIGH_CARD: "{top} high",
    Category.ONE_PAIR: "pair of {first}",
    Category.TWO_PAIR: "two pair, {first} and {second}",
    Category.THREE_OF_A_KIND: "three of a kind, {first}",
    Category.STRAIGHT: "straight, {top} high",
    Category.FLUSH: "flush, {top} high",
    Category.FULL_HOUSE: "full house, {first} full of {second}",
    Category.FOUR_OF_A_KIND: "four of a kind, {first}",
    Category.STRAIGHT_FLUSH: "straight flush, {top} high",
}


@dataclass(frozen=True, slots=True)
class Description:
    category: Category
    text: str
    ranks: str
    """Each rank once, in the order in which they break ties."""


class Strengths:
    """Every strength, as a number that is higher for the better hand. Building it takes 0.4 s."""

    def __init__(self) -> None:
        # The import is half of that time, which a server that ranks no hands should not spend.
        from pokerkit import StandardHighHand

        self._mixed: dict[int, int] = {}
        self._suited: dict[int, int] = {}
        self.descriptions: dict[int, Description] = {}
        for ranks in combinations_with_replacement(_RANKS, 5):
            key = sum(_RANK_WEIGHTS[rank] for rank in ranks)
            for table, suits in ((self._mixed, "cdhsc"), (self._suited, "ccccc")):
                cards = list(map(str.__add__, ranks, suits))
                if len(set(cards)) == 5:
                    entry = StandardHighHand("".join(cards)).entry
                    table[key] = entry.index
                    self.descriptions[entry.index] = _describe(Category[entry.label.name], ranks)

    def of(self, keys: Iterable[int]) -> list[int]:
        """The strength for each key, which is the sum of five cards' weights."""
        mixed, suited = self._mixed, self._suited
        return [
            (suited if key % _SUIT_SPAN in _ONE_SUIT else mixed)[key // _SUIT_SPAN] for key in keys
        ]


def _describe(category: Category, high_to_low: Iterable[str]) -> Description:
    ranks = "".join(rank for rank, _ in Counter(high_to_low).most_common())
    if ranks == "A5432":
        ranks = "5432A"
    text = _TEXTS[category].format(
        top=_NAMES[ranks[0]], first=_PLURALS[ranks[0]], second=_PLURALS[ranks[1]]
    )
    is_royal = category is Category.STRAIGHT_FLUSH and ranks[0] == "A"
    return Description(category, "royal flush" if is_royal else text, ranks)
