import itertools
import random

import pytest

from croupier_server.analysis.planning.bets import Bets
from croupier_server.analysis.planning.ramp import Prospect, best_bets, best_ramp
from croupier_server.analysis.simulation.report import CountResult
from croupier_server.domain.strategy.counting import BetStep, Counting
from tests.harness.expect import reference_rows


def row(count, frequency, mean, mean_square=1.33, spots=1):
    return CountResult(count, 0, frequency, 1, spots, mean, None, mean_square)


def score(rows, bets):
    staked = [(one, bet * one.spots) for one, bet in zip(rows, bets, strict=True)]
    mean = sum(one.frequency * stake * one.expected_return for one, stake in staked)
    square = sum(one.frequency * stake**2 * one.mean_square for one, stake in staked)
    return 1e6 * mean**2 / (square - mean**2) if mean > 0 else 0


def bets_of(rows, allowed):
    ramp = best_ramp(rows, allowed)
    player = Counting(ramp=ramp.steps if ramp else ())
    return [player.bet(one.count) for one in rows]


@pytest.mark.parametrize(
    "best",
    [
        pytest.param(best, id=f"{best['cards_dealt']} {best['bets']}")
        for best in reference_rows("ramps.csv")
        if best["quantity"] == "score" and "whole" in best["bets"]
    ],
)
def test_the_best_ramps_of_the_reference_are_found(best):
    rows = [
        row(int(one["true_count"]), *(float(one[n]) for n in ("frequency", "ev", "mean_square")))
        for one in reference_rows("true_counts.csv")
        if one["cards_dealt"] == best["cards_dealt"]
    ]
    bets = bets_of(rows, Bets(1, int(best["bets"].split()[0][2:]), "sit out" in best["bets"]))
    assert bets[5:] == [int(bet) for bet in best["ramp_from_0"].split()]
    assert score(rows, bets) == pytest.approx(float(best["value"]), abs=1e-3)


@pytest.mark.parametrize("seed", range(40))
def test_no_ramp_that_never_falls_scores_more(seed):
    chance, sit_out = random.Random(seed), seed % 2
    shares = [chance.random() ** 2 for _ in range(5)]
    rows = [
        row(count, share / sum(shares), chance.gauss(count / 200, 0.01), spots=chance.randint(1, 2))
        for count, share in enumerate(shares, -1)
    ]
    every_ramp = itertools.combinations_with_replacement(range(1 - sit_out, 7), len(rows))
    highest, bets = (
        max(score(rows, ramp) for ramp in every_ramp),
        bets_of(rows, Bets(1, 6, sit_out)),
    )
    assert bets == sorted(bets)
    assert score(rows, bets) == pytest.approx(highest)


def test_a_thin_count_takes_its_neighbours_bet():
    rows = [row(-9, 0.001, 0.3), row(0, 0.7, -0.005), row(3, 0.298, 0.02), row(9, 0.001, -0.2)]
    assert best_ramp(rows, Bets()).steps == (BetStep(2, 1), BetStep(3, 8))


@pytest.mark.parametrize("mean", [0.001, 0.0013, 0.007])
def test_of_ramps_that_score_alike_the_smallest_is_taken(mean):
    assert best_ramp([row(0, 1, mean)], Bets(most=1000)).steps == (BetStep(0, 1),)


def test_a_game_that_no_ramp_wins_has_none():
    assert best_ramp([row(0, 0.9, -0.02), row(5, 0.1, 0.01)], Bets(most=12)) is None
    assert best_ramp([], Bets()) is None
    assert best_bets([Prospect(0, 0)], Bets(sit_out=True)) == ([], None)


def test_steps_stay_within_the_counts_that_a_ramp_may_name():
    rows = [row(-101, 0.3, -0.1), row(-100, 0.3, 0.01), row(100, 0.3, 0.02), row(101, 0.1, 0.04)]
    steps = best_ramp(rows, Bets(1, 9, sit_out=True)).steps
    assert [step.count for step in Counting(ramp=steps).ramp] == [-100, -99, 100]
