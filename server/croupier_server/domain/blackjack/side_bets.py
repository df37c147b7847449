"""Side bets on a spot's first two cards and the dealer's up card. Cards are codes, such as `TH`.

To add a side bet:

1. Add it here, with its results and the function that finds the best one. The table settles it
   from those, and `side_bet_odds.py` works out its exact return.
2. List it in the comments of the protos that mention `perfect_pairs`, and in the rules page.
3. Teach it to the Python verifier's `_side_bets.py`, from that page. In the terminal, name it in
   `parsing/paytables.py` and `rendering/offers.py`.
4. Add a published return to `tests/reference/side_bets.csv`, and a paytable to
   `tests/client/test_payouts.py`, which compares the verifier with the table.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

MAX_ODDS = 500
"""At these odds, the largest bets on every spot still leave a balance that fits in 64 bits."""


class SideBet(StrEnum):
    """The side bets, in the order in which they are listed and settled."""

    PERFECT_PAIRS = "perfect_pairs"
    TWENTY_ONE_PLUS_THREE = "21+3"


class Result(StrEnum):
    SAME_SUIT = auto()
    SAME_COLOUR = auto()
    MIXED = auto()
    SUITED_THREE_OF_A_KIND = auto()
    STRAIGHT_FLUSH = auto()
    THREE_OF_A_KIND = auto()
    STRAIGHT = auto()
    FLUSH = auto()


RESULTS = {
    SideBet.PERFECT_PAIRS: (Result.SAME_SUIT, Result.SAME_COLOUR, Result.MIXED),
    SideBet.TWENTY_ONE_PLUS_THREE: (
        Result.SUITED_THREE_OF_A_KIND,
        Result.STRAIGHT_FLUSH,
        Result.THREE_OF_A_KIND,
        Result.STRAIGHT,
        Result.FLUSH,
    ),
}
"""Each side bet's winning results, best first."""

_RED_SUITS = "DH"
_RANKS_IN_ORDER = "A23456789TJQKA"
_STRAIGHTS = {frozenset(_RANKS_IN_ORDER[low : low + 3]) for low in range(12)}


@dataclass(frozen=True, slots=True)
class Paytable:
    name: SideBet
    pays: tuple[int, ...]
    """The odds to 1 for each of the bet's `RESULTS`, in that order."""

    def net(self, result: Result | None) -> int:
        """What one chip wins with this result, or -1 if it has none."""
        return -1 if result is None else self.pays[RESULTS[self.name].index(result)]


def best_result(bet: SideBet, first: str, second: str, up: str) -> Result | None:
    """The best result that a spot's two cards and the up card make, or None if the bet loses.

    >>> best_result(SideBet.TWENTY_ONE_PLUS_THREE, "QH", "AS", "KH").value
    'straight'
    """
    if bet is SideBet.PERFECT_PAIRS:
        return _pair(first, second)
    return _poker_hand(first, second, up)


def _pair(first: str, second: str) -> Result | None:
    if first[0] != second[0]:
        return None
    if first[1] == second[1]:
        return Result.SAME_SUIT
    same_colour = (first[1] in _RED_SUITS) == (second[1] in _RED_SUITS)
    return Result.SAME_COLOUR if same_colour else Result.MIXED


def _poker_hand(*cards: str) -> Result | None:
    ranks = frozenset(card[0] for card in cards)
    suited = len({card[1] for card in cards}) == 1
    if len(ranks) == 1:
        return Result.SUITED_THREE_OF_A_KIND if suited else Result.THREE_OF_A_KIND
    if ranks in _STRAIGHTS:
        return Result.STRAIGHT_FLUSH if suited else Result.STRAIGHT
    return Result.FLUSH if suited else None
