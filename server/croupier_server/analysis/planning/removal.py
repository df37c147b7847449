"""Effects of removal, and how well a count's tags follow them."""

import statistics
from collections.abc import Sequence

INSURANCE_EFFECTS = (4,) * 9 + (-9,)
"""In proportion to what each card's removal does for insurance: A, 2 to 9, T."""


def correlation(tags: Sequence[float], effects: Sequence[float]) -> float:
    """Pearson's over the 13 ranks, of which four are tens. 0 if either side never varies."""
    if len(set(tags)) == 1 or len(set(effects)) == 1:
        return 0.0
    by_rank = ([*values, *[values[-1]] * 3] for values in (tags, effects))
    return statistics.correlation(*by_rank)
