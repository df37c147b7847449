"""A poker showdown: each hand's best five cards, and who beats whom."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import combinations, islice, product, starmap
from operator import add
from typing import NamedTuple, TypeVar

from croupier_server.domain.cards.poker_strengths import WEIGHTS, Category, Strengths
from croupier_server.domain.errors import Reason, Refusal

T = TypeVar("T")

MAX_HANDS = 23
"""One pack deals this many hold'em hands and a board."""


class PokerGame(StrEnum):
    HOLDEM = auto()
    OMAHA = auto()


class RankedHand(NamedTuple):
    place: int
    category: Category
    text: str
    cards: list[str]


@dataclass(frozen=True, slots=True)
class Showdown:
    """Hands and a board that can be ranked. Any others are refused as it is made."""

    hands: Sequence[Sequence[str]]
    board: Sequence[str]
    game: PokerGame

    def __post_init__(self) -> None:
        if not self.hands:
            raise Refusal(Reason.INVALID_REQUEST, "Give at least one hand in hands.")
        self._check_sizes()
        self._check_no_card_twice()

    def rank(self, strengths: Strengths) -> list[RankedHand]:
        """Rank each hand. A place is one more than the number of better hands, as in 1, 1, 3."""
        board = [WEIGHTS[code] for code in self.board]
        best = []
        for hand in self.hands:
            weights = [WEIGHTS[code] for code in hand]
            choices = strengths.of(map(sum, self._fives(weights, board)))
            strength = max(choices)
            five = next(islice(self._fives(hand, self.board), choices.index(strength), None))
            best.append((strength, five))
        order = sorted([strength for strength, _ in best], reverse=True)
        ranked = []
        for strength, five in best:
            told = strengths.descriptions[strength]
            cards = [code for rank in told.ranks for code in five if code[0] == rank]
            ranked.append(RankedHand(order.index(strength) + 1, told.category, told.text, cards))
        return ranked

    def _fives(self, hand: Sequence[T], board: Sequence[T]) -> Iterable[tuple[T, ...]]:
        """Every five that a hand may play. The board comes first, so it plays when it can."""
        if self.game is PokerGame.OMAHA:
            return starmap(add, product(combinations(board, 3), combinations(hand, 2)))
        return combinations([*board, *hand], 5)

    def _check_sizes(self) -> None:
        shared = len(self.board)
        if self.game is PokerGame.OMAHA:
            _check_size("board", shared, 3, 5, "an Omaha board has 3 to 5")
            least, most, rule = 4, 6, "an Omaha hand has 4 to 6"
        else:
            _check_size("board", shared, 0, 5, "a board has at most 5")
            least, most = max(2, 5 - shared), 7 - shared
            span = f"{least} to {most}" if least < most else most
            board = f"a board of {shared}" if shared else "no board"
            rule = f"with {board}, a hand has {span} unless the game is Omaha"
        for index, hand in enumerate(self.hands):
            _check_size(f"hands[{index}]", len(hand), least, most, rule)

    def _check_no_card_twice(self) -> None:
        holders: dict[str, int] = {}
        for index, cards in enumerate([self.board, *self.hands], start=-1):
            for code in cards:
                if code in holders:
                    fields = ["board" if i < 0 else f"hands[{i}]" for i in (holders[code], index)]
                    raise Refusal(
                        Reason.INVALID_CARD,
                        f"{code} is given twice, in {' and '.join(dict.fromkeys(fields))}; "
                        "a showdown is dealt from one pack, so give each card once.",
                    )
                holders[code] = index


def _check_size(field: str, size: int, least: int, most: int, rule: str) -> None:
    if not least <= size <= most:
        amiss = "few" if size < least else "many"
        raise Refusal(
            Reason.INVALID_REQUEST, f"There are too {amiss} cards in {field}, {size}; {rule}."
        )
