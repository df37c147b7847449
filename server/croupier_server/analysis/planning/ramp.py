"""The bet ramp with the highest SCORE, which is 10^6 × (mean / standard deviation)² per round.

In the best ramp, every bet is the allowed bet nearest to k × mean / mean square, for one k. As k
grows the bets rise one unit at a time, so trying each rise in turn finds that ramp.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from croupier_server.analysis.simulation.report import CountResult
from croupier_server.domain.strategy.counting import BetStep
from croupier_server.domain.strategy.index_plays import MAX_COUNT

FLAT = (BetStep(0, 1),)


class Prospect(NamedTuple):
    """What a bet of one unit at one count adds to the sums over all rounds."""

    frequency: float
    mean: float
    mean_square: float

    def joined(self, other: "Prospect") -> "Prospect":
        return Prospect(*(own + added for own, added in zip(self, other, strict=True)))

    @property
    def kelly_bet(self) -> float:
        """The share of a bankroll that the Kelly criterion would bet. Best bets scale with it."""
        return self.mean / self.mean_square if self.mean_square else 0.0


def best_ramp(rows: Sequence[CountResult], spread: int, sit_out: bool) -> tuple[BetStep, ...]:
    """The best ramp for a simulation's results by count. It has no steps if no ramp wins."""
    prospects = [
        Prospect(
            row.frequency,
            row.frequency * row.spots * row.expected_return,
            row.frequency * row.spots**2 * row.mean_square,
        )
        for row in rows
    ]
    if not (bets := best_bets(prospects, spread, sit_out=sit_out)):
        return ()
    rises = {
        min(max(row.count, 1 - MAX_COUNT), MAX_COUNT): bet
        for row, (before, bet) in zip(rows[1:], pairwise(bets), strict=True)
        if bet != before
    }
    lowest = BetStep(min(rises, default=1) - 1, bets[0])
    return (lowest, *(BetStep(count, bet) for count, bet in rises.items()))


def best_bets(prospects: Sequence[Prospect], spread: int, *, sit_out: bool) -> list[int]:
    """A bet for each count from the lowest up, never falling. The list is empty if no ramp wins."""
    groups = _rising_groups(prospects)
    least = 0 if sit_out else 1
    rises = sorted(
        ((bet - 0.5) / group.kelly_bet, -place, bet)
        for place, (group, _) in enumerate(groups)
        if group.kelly_bet > 0
        for bet in range(least + 1, spread + 1)
    )
    rounds = sum(prospect.frequency for prospect in prospects)
    mean = least * sum(prospect.mean for prospect in prospects)
    square = least * sum(prospect.mean_square for prospect in prospects)
    scores = [_score(rounds, mean, square)]
    for _, place, bet in rises:
        group, _ = groups[-place]
        mean += group.mean
        square += (2 * bet - 1) * group.mean_square
        scores.append(_score(rounds, mean, square))
    if max(scores) == 0:
        return []
    # Multiples of a ramp have the same SCORE apart from rounding, so take the smallest.
    enough = max(scores) * (1 - 1e-12)
    taken = next(number for number, score in enumerate(scores) if score >= enough)
    bets = {-place: bet for _, place, bet in rises[:taken]}
    return [bets.get(place, least) for place, (_, size) in enumerate(groups) for _ in range(size)]


def _rising_groups(prospects: Sequence[Prospect]) -> list[tuple[Prospect, int]]:
    """Isotonic regression of the Kelly bet on the count, by pooling adjacent violators.

    Returns each group with the number of counts in it. The groups are weighted, so a rare count
    with a noisy result takes its neighbours' bet, and a common count keeps its own.
    """
    groups: list[tuple[Prospect, int]] = []
    for prospect in prospects:
        group, size = prospect, 1
        while groups and (not group.mean_square or groups[-1][0].kelly_bet >= group.kelly_bet):
            lower, lower_size = groups.pop()
            group, size = lower.joined(group), lower_size + size
        groups.append((group, size))
    return groups


def _score(rounds: float, mean: float, square: float) -> float:
    """SCORE without its constant factor, or 0 for a ramp that doesn't win."""
    variance = rounds * square - mean**2
    return mean**2 / variance if mean > 0 and variance > 0 else 0.0
