"""The likely course of a bankroll, taken as Brownian motion that stops when it reaches 0."""

import math
from dataclasses import dataclass
from statistics import NormalDist

_GREATEST_EXPONENT = 700  # beyond which exp() overflows
_HALVINGS = 40


@dataclass(frozen=True)
class Outlook:
    """Time is in rounds or hours, and amounts are in units or money."""

    start: float
    """0 if there is no bankroll, and so no ruin. The amounts are then winnings."""
    gain: float
    deviation: float
    """Like `gain`, for one step of time."""
    steps: float
    step_name: str
    amount_name: str

    def quantile(self, share: float, time: float) -> float:
        """The amount that this share of players are at or below. The ruined stay at 0."""
        mean, spread = self.start + self.gain * time, self.deviation * math.sqrt(time)
        unstopped = mean + NormalDist().inv_cdf(share) * spread
        if not self.start:
            return unstopped
        low, high = 0.0, max(unstopped, 0.0)
        if not spread:
            return high
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if self._at_most(middle, time) < share else (low, middle)
        return low

    def _at_most(self, amount: float, time: float) -> float:
        """The second term is those who would be above the amount, had they not touched 0 first."""
        drift, spread = self.gain * time, self.deviation * math.sqrt(time)
        exponent = min(-2 * self.gain * self.start / self.deviation**2, _GREATEST_EXPONENT)
        mirrored = math.exp(exponent) * _normal((drift - self.start - amount) / spread)
        return _normal((amount - self.start - drift) / spread) + mirrored


def _normal(deviations: float) -> float:
    """Unlike `NormalDist.cdf`, this keeps its precision far into the lower tail."""
    return math.erfc(-deviations / math.sqrt(2)) / 2
