"""What a count says of the unseen cards, and how often each count comes up."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from croupier_server.analysis.exact.draws import Floats
from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.blackjack.totals import full_shoe
from croupier_server.domain.strategy.counting import CARDS_IN_DECK, CountingSystem
from croupier_server.domain.strategy.index_plays import MAX_COUNT

RARE = 0.0005
"""Counts really reach as far as leaves this share of decisions beyond them, on each side."""

_LEANS = 81
_SHOES = 21
_DEPTHS = 24
_DEVIATIONS = np.linspace(-4.5, 4.5, 181)
_FIRST_CARDS = 3
"""A decision comes after a hand and an up card at least."""
_HALF_A_ROUND = 2.7
"""Every shoe has a round at the very top, so on average rounds start this many cards early."""
_STEEPEST_LEAN = 0.5
"""No index is sought where more than this share of some card has gone, or been added."""
_STEEPEST_SHOE = 0.75


class Leans(NamedTuple):
    """One system at one game."""

    system: CountingSystem
    decks: int
    tags: Floats
    """Less their mean over a deck, so that a new shoe leans neither way."""
    points: Floats
    """The evenly spaced leans that every curve has a value for."""
    shoe_points: Floats
    """The leans of the shoes to solve. They go further, since a hand's cards move the count."""
    counts: range
    """Those that are really reached."""
    odds: Floats
    """`odds[count, lean]` as a round starts. The first and last rows include the counts beyond."""

    def shoe(self, lean: float) -> list[float]:
        """The average mix of cards at this lean: each is scarcer in proportion to its tag."""
        shares = 1 - lean * self.tags / _deck_variance(self.tags)
        counts: list[float] = (full_shoe(self.decks) * shares).tolist()
        return counts

    def count_at(self, lean: float) -> float:
        """The count that stands for this lean, with half the shoe unseen."""
        imbalance = self.system.imbalance
        return lean if self.system.balanced else imbalance + (lean - imbalance) * self.decks / 2


@lru_cache(maxsize=32)
def leans_of(rules: Rules, system: CountingSystem) -> Leans:
    tags = np.array(system.tags) - system.imbalance / CARDS_IN_DECK
    leans, counts, chances = _moments(rules, system, tags, _FIRST_CARDS)
    low, high = (min(max(end, -MAX_COUNT), MAX_COUNT) for end in _reach(counts, chances))

    all_gone = _deck_variance(tags) / abs(tags).max()
    furthest = max(map(abs, _reach(leans, chances))) + 1
    if not system.balanced:
        ends = (np.array([low - 1, high + 1]) - system.imbalance) * 2 / rules.decks
        furthest = max(furthest, abs(ends + system.imbalance).max())
    furthest = min(furthest, _STEEPEST_LEAN * all_gone)
    beyond = min(furthest + _FIRST_CARDS * abs(tags).max() / rules.decks, _STEEPEST_SHOE * all_gone)

    # The chart already allows for a hand's own cards, so gains come from those dealt before it.
    leans, counts, chances = _moments(rules, system, tags, -_HALF_A_ROUND)
    reached = range(int(low), int(high) + 1)
    rows = (counts.clip(low, high) - low).astype(int)
    places = (leans / furthest + 1).clip(0, 2) * (_LEANS - 1) / 2
    odds = np.zeros((len(reached), _LEANS))
    np.add.at(odds, (rows, places.round().astype(int)), chances)
    points, shoe_points = np.linspace(-1, 1, _LEANS) * furthest, np.linspace(-1, 1, _SHOES) * beyond
    return Leans(system, rules.decks, tags, points, shoe_points, reached, odds)


def _deck_variance(tags: Floats) -> float:
    return float(tags**2 @ full_shoe(1))


def _moments(
    rules: Rules, system: CountingSystem, tags: Floats, deeper: float
) -> tuple[Floats, Floats, Floats]:
    """The lean, count and chance of moments from the shuffle to the cut card, so many cards on.

    At each depth the running count is taken as normal, and rounded to what the tags can make.
    """
    size, mean_tag = rules.shoe_size, system.imbalance / CARDS_IN_DECK
    dealt = deeper + (np.arange(_DEPTHS)[:, np.newaxis] + 0.5) / _DEPTHS * rules.cut_card
    dealt = dealt.clip(0, size - _FIRST_CARDS)
    unseen = size - dealt
    deviation = np.sqrt(_deck_variance(tags) / CARDS_IN_DECK * dealt * unseen / (size - 1))
    step = math.gcd(*(round(2 * tag) for tag in system.tags)) / 2
    added = ((dealt * mean_tag + deviation * _DEVIATIONS) / step).round() * step

    leans = (added - dealt * mean_tag) * CARDS_IN_DECK / unseen
    counts = np.floor(leans if system.balanced else system.initial_count(rules.decks) + added)
    chances = np.tile(np.exp(-(_DEVIATIONS**2) / 2), _DEPTHS)
    return leans.ravel(), counts.ravel(), chances / chances.sum()


def _reach(values: Floats, chances: Floats) -> tuple[float, float]:
    order = np.argsort(values)
    low, high = values[order][np.searchsorted(chances[order].cumsum(), [RARE, 1 - RARE])]
    return float(low), float(high)
