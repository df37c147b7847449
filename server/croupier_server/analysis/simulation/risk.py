"""The risks to a bankroll, taking the balance as a random walk with drift."""

import math
from collections.abc import Callable
from typing import NamedTuple

ACCEPTED_RISK = 0.05

_FAR_TAIL = -25
"""Below this many deviations the normal law's tail is taken from its series, as it underflows."""


class Estimate(NamedTuple):
    value: float
    error: float
    """One standard error."""


class Walk(NamedTuple):
    """A round's result, as measured. Nearly all the doubt is in the mean, so errors follow it."""

    mean: float
    deviation: float
    error: float

    def ruin(self, bankroll: float) -> Estimate:
        """The chance of ever losing the bankroll."""
        return self._chance(lambda mean: math.exp(-2 * max(mean, 0) * bankroll / self.deviation**2))

    def ruin_within(self, bankroll: float, rounds: float) -> Estimate:
        """The chance of losing it in so many rounds.

        >>> round(Walk(0.0228, 5.016, 0).ruin_within(200, 4000).value, 6)
        0.43392
        """
        spread = self.deviation * math.sqrt(rounds)

        def chance(mean: float) -> float:
            ends_below, mirrored = ((side * mean * rounds - bankroll) / spread for side in (-1, 1))
            if mirrored > _FAR_TAIL:
                came_back = math.exp(-2 * mean * bankroll / self.deviation**2) * _below(mirrored)
            else:
                density = math.exp(-ends_below * ends_below / 2) / math.sqrt(math.tau)
                came_back = density / -(mirrored + 1 / mirrored)
            return min(_below(ends_below) + came_back, 1.0)

        return self._chance(chance)

    def bankroll_needed(self) -> Estimate | None:
        """For ACCEPTED_RISK of ruin. None without a gain, since no bankroll is then enough."""
        if self.mean <= 0:
            return None
        needed = -math.log(ACCEPTED_RISK) * self.deviation**2 / (2 * self.mean)
        return Estimate(needed, needed * self.error / self.mean)

    def _chance(self, at: Callable[[float], float]) -> Estimate:
        """A chance bends too much for its slope to give the error, so this takes a chord."""
        return Estimate(
            at(self.mean), (at(self.mean - self.error) - at(self.mean + self.error)) / 2
        )


def _below(deviations: float) -> float:
    return math.erfc(-deviations / math.sqrt(2)) / 2
