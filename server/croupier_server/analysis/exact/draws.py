"""Every set of cards worth at most 21 points, numbered once. Each is called a draw.

A hand in play is the cards that it began with plus a draw: the order of the cards changes
neither its total nor the shoe. Draws are numbered by rising points. So a card always leads to a
higher number, and the draws that a hand can take without busting all come before the others.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from croupier_server.analysis.jit import inlined
from croupier_server.domain.blackjack.totals import ACE, TEN

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int16]

BY_CARD = TEN + 1
"""The length of an array that is indexed by card."""
NO_CARDS = 0
"""The empty draw."""


def shoe_of(counts: Sequence[float]) -> Floats:
    """The ten counts of A, 2 to 9 and T, as an array that is indexed by card."""
    return np.array([0, *counts], np.float64)


def _multisets(points: int, highest: int) -> Iterator[tuple[int, ...]]:
    yield ()
    for card in range(ACE, min(points, highest) + 1):
        for rest in _multisets(points - card, card):
            yield (*rest, card)


_DRAWS = sorted(_multisets(21, TEN), key=sum)
_NUMBERS = {cards: draw for draw, cards in enumerate(_DRAWS)}


def draw_of(cards: Sequence[int]) -> int:
    return _NUMBERS[tuple(sorted(cards))]


def _successors() -> Numbers:
    successors = np.full((len(_DRAWS), BY_CARD), -1, np.int16)
    for draw, cards in enumerate(_DRAWS):
        for card in range(ACE, min(21 - sum(cards), TEN) + 1):
            successors[draw, card] = draw_of((*cards, card))
    return successors


COPIES = np.array([[cards.count(card) for card in range(BY_CARD)] for cards in _DRAWS], np.uint8)
"""`COPIES[draw, card]` is how many of that card the draw holds."""
POINTS = np.array([sum(cards) for cards in _DRAWS], np.int16)
"""Each draw's points, with the ace as 1."""
EVERY_DRAW = np.arange(len(_DRAWS), dtype=np.int16)
SIZE = np.array([len(cards) for cards in _DRAWS], np.int16)
"""How many cards each draw holds."""
WITH_CARD = _successors()
"""`WITH_CARD[draw, card]` is the draw with that card added, or -1 if it would pass 21."""
HIGHEST = np.array([max(cards, default=0) for cards in _DRAWS], np.int16)
"""Each draw's highest card."""
REST = np.array([draw_of(cards[:-1]) for cards in _DRAWS], np.int16)
"""Each draw without its highest card. That draw has a lower number, so tables can build on it."""
FITTING = np.array([np.count_nonzero(points + POINTS <= 21) for points in range(22)], np.int16)
"""`FITTING[points]` is how many draws a hand of those points can take without busting."""


@inlined
def highest_safe_card(start_points: int, draw: int) -> int:
    """The highest card that the hand can still take without busting, or 0 if there is none."""
    room: int = 21 - start_points - POINTS[draw]
    return min(room, TEN)


@inlined
def possible_draws(shoe: Floats, start_points: int) -> Flags:
    """For each draw that does not bust the starting hand, whether the shoe holds its cards.

    An average shoe may hold a fraction of a card, and that can still be drawn.
    """
    possible = np.ones(FITTING[start_points], np.bool_)
    for draw in range(1, len(possible)):
        card = HIGHEST[draw]
        possible[draw] = possible[REST[draw]] & (COPIES[draw, card] < shoe[card] + 1)
    return possible
