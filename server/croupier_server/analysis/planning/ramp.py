"""The best bet ramp: the one with the highest SCORE, or that wins most within a risk of ruin.

In either, every bet is the allowed bet nearest to k × mean / mean square, for one k. As k grows the
bets rise one step at a time, so trying each rise in turn finds that ramp.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from croupier_server.analysis.planning.bets import Bets, RiskLimit
from croupier_server.analysis.simulation.report import CountResult
from croupier_server.analysis.simulation.risk import bankroll_for
from croupier_server.domain.strategy.counting import BetStep
from croupier_server.domain.strategy.index_plays import MAX_COUNT


class Prospect(NamedTuple):
    """What a bet of one unit at one count adds to the mean and the mean square of all rounds."""

    mean: float
    mean_square: float

    def joined(self, other: "Prospect") -> "Prospect":
        return Prospect(*(own + added for own, added in zip(self, other, strict=True)))

    @property
    def kelly_bet(self) -> float:
        """The share of a bankroll that the Kelly criterion would bet. Best bets scale with it."""
        return self.mean / self.mean_square if self.mean_square else 0.0


class Ramp(NamedTuple):
    steps: tuple[BetStep, ...]
    bankroll_needed: float | None
    """If no ramp is within the risk limit, this is the safest, and it needs this many units."""


class _Candidate(NamedTuple):
    """A ramp that wins, with the mean and variance of a round's result."""

    rises: int
    """How many of the rises it takes, in the order of k."""
    mean: float
    variance: float


def best_ramp(rows: Sequence[CountResult], allowed: Bets) -> Ramp | None:
    """The best ramp for a simulation's results by count, or None if no ramp wins."""
    prospects = [
        Prospect(
            row.frequency * row.spots * row.expected_return,
            row.frequency * row.spots**2 * row.mean_square,
        )
        for row in rows
    ]
    bets, bankroll_needed = best_bets(prospects, allowed)
    if not bets:
        return None
    rises = {
        min(max(row.count, 1 - MAX_COUNT), MAX_COUNT): bet
        for row, (before, bet) in zip(rows[1:], pairwise(bets), strict=True)
        if bet != before
    }
    lowest = BetStep(min(rises, default=1) - 1, bets[0])
    return Ramp((lowest, *(BetStep(count, bet) for count, bet in rises.items())), bankroll_needed)


def best_bets(prospects: Sequence[Prospect], allowed: Bets) -> tuple[list[int], float | None]:
    """A bet for each count from the lowest up, never falling, and `Ramp.bankroll_needed`.

    The list is empty if no ramp wins.
    """
    groups = _rising_groups(prospects)
    amounts = [*([0] if allowed.sit_out else []), *range(allowed.least, allowed.most + 1)]
    # A group's bet rises at the k that puts its ideal bet halfway between two allowed amounts.
    rises = sorted(
        ((before + bet) / 2 / group.kelly_bet, -place, before, bet)
        for place, (group, _) in enumerate(groups)
        if group.kelly_bet > 0
        for before, bet in pairwise(amounts)
    )
    mean = amounts[0] * sum(prospect.mean for prospect in prospects)
    square = amounts[0] ** 2 * sum(prospect.mean_square for prospect in prospects)
    sums = [(mean, square)]
    for _, place, before, bet in rises:
        group, _ = groups[-place]
        mean += (bet - before) * group.mean
        square += (bet**2 - before**2) * group.mean_square
        sums.append((mean, square))
    winners = [
        _Candidate(taken, mean, square - mean**2)
        for taken, (mean, square) in enumerate(sums)
        if mean > 0 and square > mean**2
    ]
    if not winners:
        return [], None
    limit = allowed.risk_limit
    best, needed = _within(limit, winners) if limit else (_highest_score(winners), None)
    risen = {-place: bet for _, place, _, bet in rises[: best.rises]}
    sizes = (size for _, size in groups)
    bets = [risen.get(place, amounts[0]) for place, size in enumerate(sizes) for _ in range(size)]
    return bets, needed


def _highest_score(winners: Sequence[_Candidate]) -> _Candidate:
    # Multiples of a ramp have the same SCORE apart from rounding, so take the smallest.
    enough = max(ramp.mean**2 / ramp.variance for ramp in winners) * (1 - 1e-12)
    return next(ramp for ramp in winners if ramp.mean**2 / ramp.variance >= enough)


def _within(limit: RiskLimit, winners: Sequence[_Candidate]) -> tuple[_Candidate, float | None]:
    """The ramp that wins most within the limit, or else the safest and the bankroll it needs."""

    def needs(ramp: _Candidate) -> float:
        return bankroll_for(limit.risk, ramp.mean, ramp.variance)

    if safe := [ramp for ramp in winners if needs(ramp) <= limit.bankroll]:
        return max(safe, key=lambda ramp: ramp.mean), None
    safest = min(winners, key=needs)
    return safest, needs(safest)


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
