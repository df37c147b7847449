"""A ramp that a person can play: few steps, which luck doesn't move."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import croupier
from croupier_server.analysis.planning.bets import Bets, RiskLimit
from croupier_server.analysis.planning.ramp import best_ramp, fitted_ramp
from croupier_server.analysis.planning.smoothing import smoothed
from croupier_server.analysis.simulation.report import CountResult
from croupier_server.domain.strategy.counting import Counting
from tests.analysis.planning.test_money import reference, win_and_variance
from tests.harness.effort import count


def bets_of(rows, ramp):
    return [Counting(ramp=ramp.steps).bet(row.count) for row in rows]


def plain_search(rows, allowed):
    """The best of every rising ramp whose steps start at a count of 0 or more."""
    amounts = [0] * allowed.sit_out + [*range(allowed.least, allowed.most + 1)]
    first, best = [row.count for row in rows].index(0), (0, None)
    for steps in range(1, allowed.max_steps + 1):
        bets = np.array([*combinations(amounts, steps)])
        for starts in combinations(range(first, len(rows)), steps - 1):
            ramps = bets[:, np.searchsorted(starts, range(len(rows)), "right")]
            wins, variances = win_and_variance(rows, ramps)
            if limit := allowed.risk_limit:
                merits = wins * (2 * wins * limit.bankroll >= -math.log(limit.risk) * variances)
            else:  # The tiny term breaks ties between multiples of a ramp.
                merits = wins * abs(wins) / (variances + 1e-30) * (1 - 1e-11 * ramps[:, -1])
            best = max(
                best, (merits.max(), ramps[merits.argmax()].tolist()), key=lambda one: one[0]
            )
    return best[1]


@pytest.mark.parametrize("cards_dealt", ["234", "260"])
@pytest.mark.parametrize("steps", [2, 3, 4, 6])
@pytest.mark.parametrize(
    "allowed",
    [
        Bets(1, 12),
        Bets(1, 8, sit_out=True),
        Bets(1, count(13, 20), risk_limit=RiskLimit(1000, 0.05)),
        Bets(2, count(14, 22), risk_limit=RiskLimit(1900, 0.135)),
        Bets(2, 12, sit_out=True, risk_limit=RiskLimit(400, 0.05)),
    ],
)
def test_a_short_ramp_is_the_best_that_a_plain_search_finds(cards_dealt, steps, allowed):
    rows, allowed = reference(cards_dealt), replace(allowed, max_steps=steps)
    ramp = best_ramp(rows, allowed)
    assert (None if ramp.bankroll_needed else bets_of(rows, ramp)) == plain_search(rows, allowed)


@pytest.mark.parametrize("cards_dealt", ["234", "260"])
@pytest.mark.parametrize("bankroll", [4000, 10_000, 40_000])
def test_six_steps_keep_nearly_all_of_the_best_ramps_win(cards_dealt, bankroll):
    rows, any_steps = reference(cards_dealt), Bets(2, 1000, risk_limit=RiskLimit(bankroll, 0.05))
    short, best = fitted_ramp(rows, replace(any_steps, max_steps=6)), best_ramp(rows, any_steps)
    assert len(short.steps) == 6 < len(best.steps)
    (kept, whole), _ = win_and_variance(rows, [bets_of(rows, short), bets_of(rows, best)])
    assert kept > 0.97 * whole


def test_smoothing_leaves_a_common_count_and_takes_the_luck_from_a_rare_one():
    def row(count, luck):
        rounds = 10**8 // 2 ** abs(count)
        return CountResult(count, rounds, 0, 1, 1, 0.005 * count + luck, None, 1.33)

    rows = [row(count, 0.002 * (count in (0, 7))) for count in range(-12, 13)]
    left = {one.count: one.expected_return - 0.005 * one.count for one in smoothed(rows)}
    assert left[0] > 0.001 > 2 * abs(left[7])


@pytest.mark.parametrize("rare", [0, 3], ids=["lowest", "highest"])
@pytest.mark.parametrize("mean_square", [0, 0.25], ids=["pushed", "surrendered"])
def test_a_count_is_not_taken_for_a_safe_bet_because_its_one_round_was_quiet(rare, mean_square):
    rows = [CountResult(c, 100, 0.33, 1, 1, 0.01 + 0.01 * c, None, 1.33) for c in range(4)]
    rows[rare] = replace(rows[rare], rounds=1, frequency=0.01)
    usual = fitted_ramp(rows, Bets(1, 4))
    rows[rare] = replace(rows[rare], mean_square=mean_square)
    assert fitted_ramp(rows, Bets(1, 4)) == usual


@pytest.mark.long
def test_no_step_moves_far_between_seeds(client):
    options = {"bankroll": 50_000, "limits": (25, 1000)}
    plans = [[*client.plan("6D DAS LS", seed=seed, **options)][-1] for seed in range(1, 6)]
    assert {len(plan.ramp) for plan in plans} == {6}
    for steps in zip(*(plan.ramp for plan in plans), strict=True):
        counts, bets = [step.count for step in steps], [step.units for step in steps]
        assert max(counts) - min(counts) <= 1
        assert max(bets) - min(bets) <= max(max(bets) / 5, 1)


@pytest.mark.long
def test_a_plan_has_no_more_bets_than_are_asked_for(client):
    options = {"rounds": 1e6, "seed": 1, "max_indices": 0, "spread": 100}
    assert len([*client.plan("DD", max_steps=2, **options)][-1].ramp) == 2
    with pytest.raises(croupier.InvalidArgumentError, match="max_steps"):
        next(client.plan("DD", max_steps=0, **options))
