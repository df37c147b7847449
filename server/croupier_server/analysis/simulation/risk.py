"""The risks to a bankroll, taking the balance as a random walk with drift."""

import math
from collections.abc import Callable
from typing import NamedTuple

ACCEPTED_RISK = 0.05

_FAR_TAIL = -25
"""Below this z-score the normal tail underflows, so its asymptotic series is used instead."""


class Estimate(NamedTuple):
    value: float
    error: float
    """One standard error."""


class RandomWalk(NamedTuple):
    """A bankroll's random walk, from the measured results of a round.

    Nearly all the uncertainty is in the mean, so each estimate's error comes from that alone.
    """

    mean: float
    deviation: float
    """The standard deviation of one round's result."""
    error: float
    """The standard error of the mean."""

    def ruin(self, bankroll: float) -> Estimate:
        """The chance of ever losing the bankroll."""
        return self._chance(lambda mean: math.exp(-2 * max(mean, 0) * bankroll / self.deviation**2))

    def ruin_within(self, bankroll: float, rounds: float) -> Estimate:
        """The chance of losing the bankroll within that many rounds.

        >>> round(RandomWalk(0.0228, 5.016, 0).ruin_within(200, 4000).value, 6)
        0.43392
        """
        trip_deviation = self.deviation * math.sqrt(rounds)

        def chance(mean: float) -> float:
            # By the reflection principle, ruin is ending below 0, or touching it and coming back.
            ends_below = (-mean * rounds - bankroll) / trip_deviation
            mirrored = (mean * rounds - bankroll) / trip_deviation
            if mirrored > _FAR_TAIL:
                came_back = math.exp(-2 * mean * bankroll / self.deviation**2) * _cdf(mirrored)
            else:
                density = math.exp(-ends_below * ends_below / 2) / math.sqrt(math.tau)
                came_back = density / -(mirrored + 1 / mirrored)
            return min(_cdf(ends_below) + came_back, 1.0)

        return self._chance(chance)

    def bankroll_needed(self) -> Estimate | None:
        """The bankroll whose risk of ruin is ACCEPTED_RISK, or None if the player has no edge."""
        if self.mean <= 0:
            return None
        needed = -math.log(ACCEPTED_RISK) * self.deviation**2 / (2 * self.mean)
        return Estimate(needed, needed * self.error / self.mean)

    def _chance(self, at: Callable[[float], float]) -> Estimate:
        """Estimate a chance, with half its change over mean ± one standard error as the error.

        The chance is too far from linear in the mean for its derivative to give the error.
        """
        error = (at(self.mean - self.error) - at(self.mean + self.error)) / 2
        return Estimate(at(self.mean), error)


def _cdf(z_score: float) -> float:
    """The standard normal cumulative distribution function."""
    return math.erfc(-z_score / math.sqrt(2)) / 2
