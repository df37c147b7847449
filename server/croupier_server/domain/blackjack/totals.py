"""What cards are worth in blackjack."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from croupier_server.domain.errors import Reason, Refusal

ACE = 1
TEN = 10

POINTS = {rank: min(points, TEN) for points, rank in enumerate("A23456789TJQK", start=1)}
"""The points of each rank, with the ace as 1."""


class Score(NamedTuple):
    total: int
    soft: bool

    @property
    def bust(self) -> bool:
        return self.total > 21


def score_points(points: Iterable[int]) -> Score:
    held = list(points)
    return _score(sum(held), ACE in held)


def score(cards: Iterable[str]) -> Score:
    """The score of cards given as codes (`TH`) or as ranks alone (`T`)."""
    total, ace = 0, False
    for card in cards:
        total += POINTS[card[0]]
        ace = ace or card[0] == "A"
    return _score(total, ace)


def score_hand(codes: list[str]) -> Score:
    """Like `score`, for the codes of a hand at a table. It is cached, because every move asks."""
    return _score_ranks("".join(codes)[::2])


_score_ranks = lru_cache(maxsize=16_384)(score)


@lru_cache
def _score(low_total: int, ace: bool) -> Score:
    """An ace counts 11 unless that busts."""
    soft = ace and low_total <= 11
    return Score(low_total + 10 * soft, soft)


def full_shoe(decks: int) -> tuple[int, ...]:
    """How many cards of each point value a new shoe holds: A, 2 to 9, T."""
    return (4 * decks,) * 9 + (16 * decks,)


def check_ten_counts(counts: Sequence[int]) -> None:
    if len(counts) != TEN or min(counts) < 0:
        raise Refusal(
            Reason.INVALID_REQUEST, "Give a shoe as ten counts of 0 or more: A, 2 to 9, T."
        )
