"""Effects of removal, and how well a count's tags follow them."""

import statistics
from collections.abc import Sequence

INSURANCE_EFFECTS = (4,) * 9 + (-9,)
"""The relative effect on the insurance bet of removing an A, a 2 to 9, or a T."""


def correlation(tags: Sequence[float], effects: Sequence[float]) -> float:
    """Pearson's correlation over the 13 ranks, four of them tens, or 0 if a side is constant."""
    if len(set(tags)) == 1 or len(set(effects)) == 1:
        return 0.0
    # The jack, queen and king each repeat the ten's value, which is the last.
    return statistics.correlation([*tags] + 3 * [tags[-1]], [*effects] + 3 * [effects[-1]])
