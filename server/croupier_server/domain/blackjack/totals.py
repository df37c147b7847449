"""What cards are worth in blackjack."""

from collections.abc import Iterable
from typing import NamedTuple

ACE = 1
TEN = 10

POINTS = {rank: min(points, TEN) for points, rank in enumerate("A23456789TJQK", start=1)}
"""By rank, with the ace as 1."""


class Score(NamedTuple):
    total: int
    soft: bool

    @property
    def bust(self) -> bool:
        return self.total > 21


def score_points(points: Iterable[int]) -> Score:
    """An ace counts 11 unless that busts."""
    held = list(points)
    total = sum(held)
    if total <= 11 and ACE in held:
        return Score(total + 10, True)
    return Score(total, False)


def score(cards: Iterable[str]) -> Score:
    """The score of cards given as codes (`TH`) or as ranks alone (`T`)."""
    return score_points([POINTS[card[0]] for card in cards])


def full_shoe(decks: int) -> tuple[int, ...]:
    """How many cards of each worth a new shoe holds: A, 2 to 9, T."""
    return (4 * decks,) * 9 + (16 * decks,)
