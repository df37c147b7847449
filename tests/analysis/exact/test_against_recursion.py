"""Under chosen and random rules, the engine agrees with a plain recursion on small shoes."""

import random
from dataclasses import replace
from itertools import product

import pytest

from croupier_server.analysis.exact.api import (
    chart_return,
    dealer_outcomes,
    expected_return,
    hand_values,
)
from croupier_server.analysis.short_double import doubling_for
from croupier_server.domain.blackjack.outcomes import Finished
from croupier_server.domain.blackjack.rules import (
    EUROPEAN,
    SIMPLE,
    VEGAS,
    Action,
    Dealer,
    DoubleOn,
    HoleCard,
    NaturalTakes,
    Surrender,
)
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, HandKind
from croupier_server.domain.strategy.position import Position
from tests.analysis.exact import plain
from tests.analysis.random_rules import covering_rules, never_generated, random_rules
from tests.harness.effort import THOROUGH, count

CHASING = replace(SIMPLE, naturals=True, double_on=DoubleOn.ANY)
ORIGINAL = replace(VEGAS, hole_card=HoleCard.NONE, natural_takes=NaturalTakes.ORIGINAL)
CHOSEN = {
    "simple": SIMPLE,
    "chasing, 21 wins": replace(SIMPLE, twenty_one_wins=True),
    "chasing, no hole card": replace(CHASING, hole_card=HoleCard.NONE),
    "chasing, peeked": replace(CHASING, hole_card=HoleCard.PEEKED, surrender=Surrender.LATE),
    "european": EUROPEAN,
    "unpeeked, 21 wins": replace(VEGAS, hole_card=HoleCard.UNPEEKED, twenty_one_wins=True),
    "peeked, 21 wins, 2:1": replace(VEGAS, twenty_one_wins=True, blackjack_pays=(2, 1)),
    "no naturals": replace(EUROPEAN, naturals=False, insurance=False, max_hands=3),
    "hit split aces": replace(VEGAS, hit_split_aces=True, dealer=Dealer.HITS_SOFT_17),
    "resplit aces to three": replace(VEGAS, resplit_aces=True, max_hands=3),
    "hit and resplit aces": replace(EUROPEAN, hit_split_aces=True, resplit_aces=True, max_hands=4),
    "no double after split": replace(VEGAS, double_after_split=False, surrender=Surrender.LATE),
    "no splitting or doubling": replace(VEGAS, max_hands=1, double_on=DoubleOn.NEVER),
    "original bets, early surrender": replace(ORIGINAL, surrender=Surrender.EARLY),
    "original and busted bets": replace(ORIGINAL, natural_takes=NaturalTakes.ORIGINAL_AND_BUSTED),
    "ace peek, original bets, early surrender": replace(
        ORIGINAL, hole_card=HoleCard.PEEKED_ACES, surrender=Surrender.EARLY_NOT_ACE
    ),
    "ace peek, original and busted bets": replace(
        VEGAS, hole_card=HoleCard.PEEKED_ACES, natural_takes=NaturalTakes.ORIGINAL_AND_BUSTED
    ),
    "charlie, hit split aces": replace(ORIGINAL, charlie=5, hit_split_aces=True),
    "double after a hit, charlie": replace(ORIGINAL, double_after_hit=True, charlie=5),
    "double after a hit but not a split": replace(
        VEGAS, double_after_hit=True, double_after_split=False, hit_split_aces=True
    ),
}
# The shoe is given apart from the rules here, so these two play no part.
OF_THE_SHOE = ("decks", "penetration")
RANDOM = covering_rules(random.Random(1), ignoring=OF_THE_SHOE)
RANDOM += [random_rules(random.Random(seed)) for seed in range(count(0, 30))]
RULES = [pytest.param(rules, id=name, marks=pytest.mark.long) for name, rules in CHOSEN.items()]
RULES += [pytest.param(rules, id=f"random {number}") for number, rules in enumerate(RANDOM)]
# Few ranks keep the recursion quick, and enough high cards keep four hands from using them up.
SHOES = [
    (5, 0, 0, 0, 0, 0, 0, 5, 0, 9),
    (2, 0, 0, 0, 4, 3, 0, 0, 0, 11),
    (0, 3, 0, 0, 0, 0, 6, 0, 10, 0),
]
ROUND_SHOES = SHOES if THOROUGH else SHOES[:1]
EVERY_RANK = (2, 2, 1, 2, 1, 2, 1, 1, 1, 5)

each_rule_set = pytest.mark.parametrize("rules", RULES)


def close_to(expected):
    return pytest.approx(expected, abs=1e-11)


def cards_of(shoe):
    return [card for card, count in enumerate(shoe, 1) for _ in range(count)]


def random_chart(rng):
    plays = {}
    for row in ROWS:
        extras = [Action.DOUBLE, Action.SURRENDER] + [Action.SPLIT] * 3 * (
            row.kind is HandKind.PAIR
        )
        for up in UP_CARDS:
            first = dict.fromkeys(rng.sample(extras, rng.randrange(3)))
            last = [] if Action.SPLIT in first else [rng.choice([Action.HIT, Action.STAND])]
            plays[row, up] = (*first, *last)
    return Chart(plays)


def test_the_random_rules_take_every_value_of_every_rule():
    assert never_generated(RANDOM, ignoring=OF_THE_SHOE) == []


@each_rule_set
@pytest.mark.parametrize("shoe", ROUND_SHOES)
def test_expected_return(rules, shoe):
    assert expected_return(rules, shoe) == close_to(plain.round_return(rules, shoe))


@each_rule_set
@pytest.mark.parametrize("shoe", ROUND_SHOES)
def test_the_return_of_an_arbitrary_chart(rules, shoe):
    chart = random_chart(random.Random(f"{rules}{shoe}"))
    expected = plain.round_return(rules, shoe, lambda *turn: chart.action(*turn))
    assert chart_return(rules, shoe, chart) == close_to(expected)


@each_rule_set
def test_dealt_hands(rules):
    rng = random.Random(1)
    rules = replace(rules, max_hands=1)
    for size in [2, 3, 4] * count(2, 10):
        up, *hand = rng.sample(cards_of(EVERY_RANK), size + 1)
        if sum(hand) <= 21:
            unseen = plain.without(EVERY_RANK, up, *hand)
            expected = plain.values(rules, tuple(hand), up, unseen)
            assert hand_values(rules, tuple(hand), up, unseen).values == close_to(expected)


@each_rule_set
def test_hands_before_and_after_each_split(rules):
    for hand, up in product(
        [(1, 1), (8, 8), (10, 10), (1, 10), (1, 8), (8, 1), (1, 1, 8)], [1, 8, 10]
    ):
        unseen = plain.without(SHOES[0], up, *hand)
        for seat in [(1, True), *product(range(2, rules.max_hands + 1), [True, False])]:
            computed = hand_values(rules, hand, up, unseen, None, *seat)
            assert computed.values == close_to(plain.values(rules, hand, up, unseen, *seat))


@pytest.mark.parametrize("hole_card", HoleCard)
@pytest.mark.parametrize("natural_takes", NaturalTakes)
def test_a_double_for_less(hole_card, natural_takes):
    rules = replace(VEGAS, hole_card=hole_card, natural_takes=natural_takes)
    for up, seat in product([1, 8, 10], [(1, True), (2, True), (2, False)]):
        unseen = plain.without(SHOES[0], up, 8, 8)
        expected = 0.0
        for card, chance in plain.draw_odds(rules, up, unseen):
            hand, rest = plain.holding(rules, (8, 8, card), seat[0]), plain.without(unseen, card)
            for doubled, weight in [(False, 0.7), (True, 0.3)]:
                ended = Finished(hand, doubled, first=seat[1])
                expected += chance * weight * plain.settle(rules, ended, up, rest)
        position = Position(rules, (8, 8), up, unseen, frozenset([Action.DOUBLE]), *seat)
        computed = doubling_for(0.3, position, hand_values(*position))
        assert computed.values[Action.DOUBLE] == close_to(expected)


@each_rule_set
@pytest.mark.parametrize("player_total", count([17], [4, 12, 17, 21]))
def test_dealer_outcomes(rules, player_total):
    for up in UP_CARDS:
        computed = dealer_outcomes(rules, up, EVERY_RANK, player_total)
        ends = {**computed.totals, 22: computed.bust, plain.NATURAL: computed.natural}
        expected = plain.dealer_ends(rules, (up,), EVERY_RANK, player_total)
        assert ends == close_to(dict.fromkeys(ends, 0.0) | expected)
