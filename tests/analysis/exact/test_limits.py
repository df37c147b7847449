"""Odd shoes and impossible questions get a right answer or a refusal."""

import pickle
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from croupier_server.analysis.exact.api import (
    basic_strategy,
    chart_return,
    dealer_outcomes,
    expected_return,
    hand_values,
)
from croupier_server.analysis.results import insurance_value
from croupier_server.domain.blackjack.rules import EUROPEAN, SIMPLE, VEGAS, Action
from croupier_server.domain.blackjack.totals import full_shoe
from croupier_server.domain.errors import Reason, Refusal
from tests.analysis.exact import plain
from tests.harness.effort import count

SIX_DECKS = full_shoe(6)


def shoe_of(*cards):
    return tuple(cards.count(card) for card in range(1, 11))


def reason_of(call, *arguments, **options):
    with pytest.raises(Refusal) as refusal:
        call(*arguments, **options)
    return refusal.value.reason


@pytest.mark.parametrize(
    ("hand", "up", "unseen", "reason"),
    [
        ((), 6, SIX_DECKS, Reason.INVALID_HAND),
        ((10,), 6, SIX_DECKS, Reason.INVALID_HAND),
        ((10, 6, 6), 6, SIX_DECKS, Reason.INVALID_HAND),
        ((10, 6), 1, shoe_of(*[10] * 20), Reason.INVALID_HAND),
        ((1, 10), 10, shoe_of(1, 1, 1), Reason.INVALID_HAND),
        ((11, 6), 6, SIX_DECKS, Reason.INVALID_CARD),
        ((10, 6), 0, SIX_DECKS, Reason.INVALID_CARD),
        ((10, 6), 6, SIX_DECKS[1:], Reason.INVALID_REQUEST),
        ((10, 6), 6, (-1, *SIX_DECKS[1:]), Reason.INVALID_REQUEST),
        ((10, 6), 6, shoe_of(), Reason.SHOE_TOO_SMALL),
        ((10, 6), 10, shoe_of(10), Reason.SHOE_TOO_SMALL),
        ((10, 6, 5), 2, shoe_of(2, 2, 3, 3), Reason.SHOE_TOO_SMALL),
        ((8, 8), 10, shoe_of(8, 8, 8), Reason.SHOE_TOO_SMALL),
    ],
)
def test_a_hand_without_an_answer_is_refused(hand, up, unseen, reason):
    assert reason_of(hand_values, VEGAS, hand, up, unseen) is reason


@pytest.mark.parametrize("shoe", [shoe_of(), shoe_of(10, 10, 10), shoe_of(*[2] * 9)])
def test_a_shoe_that_cannot_finish_a_round_is_refused(shoe):
    chart = basic_strategy(VEGAS, SIX_DECKS)
    assert reason_of(expected_return, VEGAS, shoe) is Reason.SHOE_TOO_SMALL
    assert reason_of(basic_strategy, VEGAS, shoe) is Reason.SHOE_TOO_SMALL
    assert reason_of(chart_return, VEGAS, shoe, chart) is Reason.SHOE_TOO_SMALL


@pytest.mark.parametrize(
    "rules", [SIMPLE, replace(VEGAS, max_hands=1), replace(EUROPEAN, max_hands=1)]
)
def test_a_tiny_shoe_is_refused_exactly_when_plain_play_runs_out(rules):
    rng = random.Random(1)
    seen = Counter()
    for _ in range(count(50, 150)):
        up, *hand = rng.choices(range(2, 10), k=3)
        unseen = shoe_of(*rng.choices([1, 2, 5, 7, 9, 10], k=rng.randint(2, 9)))
        try:
            expected = plain.values(rules, tuple(hand), up, unseen)
        except plain.EmptyShoe:
            assert reason_of(hand_values, rules, hand, up, unseen) is Reason.SHOE_TOO_SMALL
            seen["refused"] += 1
        else:
            assert hand_values(rules, hand, up, unseen).values == pytest.approx(expected, abs=1e-12)
            seen["valued"] += 1
    assert min(seen["refused"], seen["valued"]) > count(5, 20)


def test_only_the_actions_asked_about_need_cards():
    last_card = shoe_of(10)
    standing = hand_values(VEGAS, (10, 9), 8, last_card, frozenset({Action.STAND}))
    assert standing.values == {Action.STAND: 1.0}


@pytest.mark.parametrize("rules", [SIMPLE, VEGAS, EUROPEAN])
@pytest.mark.parametrize("card", range(1, 11))
def test_a_shoe_of_one_rank(rules, card):
    shoe = shoe_of(*[card] * 416)
    expected = plain.round_return(rules, shoe)
    assert expected_return(rules, shoe) == pytest.approx(expected, abs=1e-9)


def test_the_best_action_is_chosen_among_those_given():
    affordable = frozenset({Action.STAND, Action.HIT})
    assert hand_values(VEGAS, (8, 8), 9, SIX_DECKS).best is Action.SPLIT
    limited = hand_values(VEGAS, (8, 8), 9, SIX_DECKS, affordable)
    assert (limited.values.keys(), limited.best) == (affordable, Action.HIT)


def test_a_tie_goes_to_standing():
    result = hand_values(VEGAS, (10, 6), 10, shoe_of(*[10] * 20))
    assert result.values[Action.HIT] == result.values[Action.STAND] == -1
    assert result.best is Action.STAND


def test_dealer_outcomes_given_no_natural_are_rescaled():
    plainly = dealer_outcomes(VEGAS, 1, SIX_DECKS)
    given = dealer_outcomes(VEGAS, 1, SIX_DECKS, given_no_natural=True)
    assert given.natural == 0
    assert given.bust == pytest.approx(plainly.bust / (1 - plainly.natural))
    assert sum(given.totals.values()) + given.bust == pytest.approx(1)


def test_dealer_outcomes_without_an_answer_are_refused():
    assert reason_of(dealer_outcomes, SIMPLE, 6, SIX_DECKS) is Reason.INVALID_REQUEST
    assert reason_of(dealer_outcomes, SIMPLE, 6, SIX_DECKS, 22) is Reason.INVALID_REQUEST
    assert reason_of(dealer_outcomes, VEGAS, 6, shoe_of(2, 3)) is Reason.SHOE_TOO_SMALL
    assert reason_of(dealer_outcomes, VEGAS, 1, shoe_of(10), None, True) is Reason.INVALID_HAND


def test_insurance_breaks_even_when_a_third_of_the_cards_are_tens():
    assert insurance_value(shoe_of(10, 2, 3)) == 0
    assert insurance_value(plain.without(full_shoe(1), 1)) == pytest.approx(-1 / 17)
    assert reason_of(insurance_value, shoe_of()) is Reason.SHOE_TOO_SMALL


def test_results_cross_between_processes():
    results = [
        hand_values(VEGAS, (8, 8), 10, SIX_DECKS),
        dealer_outcomes(VEGAS, 6, SIX_DECKS),
        expected_return(VEGAS, SIX_DECKS),
        basic_strategy(VEGAS, SIX_DECKS),
    ]
    pickled = pickle.dumps(results)
    assert pickle.loads(pickled) == results
    assert b"numpy" not in pickled


def test_results_can_be_imported_without_numpy():
    code = "import sys, croupier_server.analysis.results; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
