"""Smooths a simulation's results by count, so that the luck of a rare count can't move a bet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from croupier_server.analysis.exact.draws import Floats
from croupier_server.analysis.planning.short_ramps import Integers
from croupier_server.analysis.simulation.report import POOLED_SHARE, CountResult

MEAN_SQUARE = 1.33
"""The mean square of a round's result on one unit. It hardly changes with count or rules."""
_PRIOR_ROUNDS = 50
"""Each count's mean square is averaged with this many rounds' worth of MEAN_SQUARE.

Otherwise a count whose few rounds all pushed would look like a bet with no risk.
"""
_USUAL_BEND = 0.0012
"""How much the return's slope tends to change, if counts are in their own standard deviations.

For Hi-Lo on six decks that is 0.02% a count, at each count.
"""


def smoothed(rows: Sequence[CountResult]) -> list[CountResult]:
    """The rows, which are in rising order of count, with their returns on a smooth curve.

    The rarest high counts then share one result, so that no ramp has a step among them.
    """
    if not rows:
        return []
    counts, rounds = np.array([(row.count, row.rounds) for row in rows]).T
    means, squares = np.array([(row.expected_return, row.mean_square) for row in rows]).T
    if len(rows) > 2:
        means = _whittaker(counts, rounds, means)
    squares = (rounds * squares + _PRIOR_ROUNDS * MEAN_SQUARE) / (rounds + _PRIOR_ROUNDS)
    rare = rounds.cumsum() > (1 - POOLED_SHARE) * rounds.sum()
    for figures in (means, squares):
        figures[rare] = np.average(figures[rare], weights=rounds[rare])
    fitted = zip(rows, means.tolist(), squares.tolist(), strict=True)
    return [replace(row, expected_return=mean, mean_square=square) for row, mean, square in fitted]


def _whittaker(counts: Integers, rounds: Integers, means: Floats) -> Floats:
    """Whittaker's smoother: the least sum of squared misfits and bends, each in its own errors.

    So a common count keeps its own result, and a rare one follows the trend of its neighbours.
    """
    places = counts - counts[0]
    identity = np.eye(places[-1] + 1)
    variance = np.cov(counts, fweights=rounds)
    bends = np.diff(identity, 2, axis=0) * variance / _USUAL_BEND
    weights = np.sqrt(rounds / MEAN_SQUARE)
    equations = np.vstack([identity[places] * weights[:, np.newaxis], bends])
    targets = np.append(means * weights, np.zeros(len(bends)))
    curve: Floats = np.linalg.lstsq(equations, targets, rcond=None)[0][places]
    return curve
