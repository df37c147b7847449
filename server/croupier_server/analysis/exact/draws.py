"""Every multiset of cards worth at most 21 points, numbered once. Each is called a draw.

A hand in play is the cards that it began with plus a draw: the order of the cards changes
neither its total nor the shoe. Draws are numbered by rising points, so a card always leads to a
higher number, and the draws that a hand can take without busting are the first so many.

A rank is a card's points less one, which is its place in a shoe's counts.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_server.analysis.jit import inlined
from croupier_server.domain.blackjack.totals import ACE, TEN

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int16]

RANKS = TEN
NO_CARDS = 0
"""The empty draw."""


class Start(NamedTuple):
    """All that matters of the cards that a hand began with."""

    points: int
    has_ace: bool


def start_of(cards: Sequence[int]) -> Start:
    return Start(sum(cards), ACE in cards)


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
    successors = np.full((len(_DRAWS), RANKS), -1, np.int16)
    for draw, cards in enumerate(_DRAWS):
        for card in range(ACE, min(21 - sum(cards), TEN) + 1):
            successors[draw, card - 1] = draw_of((*cards, card))
    return successors


COPIES = np.array([[cards.count(rank + 1) for rank in range(RANKS)] for cards in _DRAWS], np.uint8)
"""By draw and rank."""
POINTS = np.array([sum(cards) for cards in _DRAWS], np.int16)
SIZE = np.array([len(cards) for cards in _DRAWS], np.int16)
WITH_CARD = _successors()
"""By draw and rank: the draw that is one card longer, or -1 past 21."""
FITTING = np.array([np.count_nonzero(points + POINTS <= 21) for points in range(22)], np.int16)
"""By a hand's points: how many draws leave it unbust."""


def softness(cards: Sequence[int]) -> Flags:
    """By each draw that fits beside these cards: whether an ace counts 11."""
    draws = FITTING[sum(cards)]
    has_ace = (COPIES[:draws, ACE - 1] > 0) | (ACE in cards)
    return has_ace & (POINTS[:draws] + sum(cards) <= 11)


def totals(cards: Sequence[int]) -> Numbers:
    """By each draw that fits beside these cards: the hand's total."""
    soft = softness(cards)
    return (POINTS[: len(soft)] + sum(cards) + 10 * soft).astype(np.int16)


@inlined
def total_of(start: Start, draw: int) -> int:
    points: int = start.points + POINTS[draw]
    if points <= 11 and (start.has_ace or COPIES[draw, ACE - 1] > 0):
        return points + 10
    return points


@inlined
def safe_ranks(start: Start, draw: int) -> int:
    """How many ranks, from the ace up, do not bust the hand."""
    room: int = 21 - start.points - POINTS[draw]
    return min(room, RANKS)
