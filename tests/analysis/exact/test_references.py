"""The engine agrees with figures from other programs."""

import csv
import doctest
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

import croupier
from croupier_server.analysis import exact
from croupier_server.analysis.exact.api import (
    basic_strategy,
    dealer_outcomes,
    expected_return,
    hand_values,
)
from croupier_server.domain.blackjack.rules import (
    SIMPLE,
    VEGAS,
    Action,
    Dealer,
    DoubleOn,
    Surrender,
)
from croupier_server.domain.blackjack.totals import POINTS, full_shoe
from croupier_server.domain.strategy.chart import HandKind, Row
from croupier_server.rpc.convert.rules import read_rules
from tests.analysis.exact.plain import without

DOUBLE_ON = {"any": DoubleOn.ANY, "9-11": DoubleOn.NINE_TO_ELEVEN, "10-11": DoubleOn.TEN_TO_ELEVEN}
LETTERS = {
    "S": Action.STAND,
    "H": Action.HIT,
    "D": Action.DOUBLE,
    "P": Action.SPLIT,
    "U": Action.SURRENDER,
}


def reference(name):
    with (Path(__file__).parents[2] / "reference" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def rules_of(row):
    return replace(
        VEGAS,
        dealer=Dealer.HITS_SOFT_17 if row["hit_soft_17"] == "true" else Dealer.STANDS_SOFT_17,
        double_on=DOUBLE_ON[row.get("double_on", "any")],
        double_after_split=row.get("double_after_split") != "false",
        max_hands=int(row.get("max_split_hands", 4)),
        resplit_aces=row.get("resplit_aces") == "true",
        surrender=Surrender.LATE if row.get("late_surrender") == "true" else Surrender.NONE,
        blackjack_pays=Fraction(row.get("blackjack_pays", "1.5")).as_integer_ratio(),
    )


def shoe_of(row):
    return tuple(map(int, row.get("shoe", "").split()))


@pytest.mark.parametrize("row", reference("house_edge"))
def test_house_edge(row):
    computed = expected_return(rules_of(row), full_shoe(int(row["decks"])))
    assert computed == pytest.approx(float(row["ev"]), abs=1e-9)


@pytest.mark.parametrize(
    "row", reference("rule_edges") + reference("ace_peek"), ids=lambda row: row["vegas_with"]
)
def test_the_edge_under_each_rule(row):
    changes = dict(change.split("=") for change in row["vegas_with"].split())
    rules = read_rules(croupier.rules("vegas", **changes))
    computed = expected_return(rules, shoe_of(row) or full_shoe(rules.decks))
    assert computed == pytest.approx(float(row["ev"]), abs=1e-9)


def test_the_worked_hand_in_the_engines_introduction():
    assert doctest.testmod(exact) == (0, 4)


def test_the_simple_game_off_the_top():
    assert expected_return(SIMPLE, full_shoe(1)) == pytest.approx(-0.118508549864, abs=1e-12)


def test_hand_values():
    for row in reference("hand_ev"):
        hand, up = tuple(POINTS[rank] for rank in row["player"].split()), POINTS[row["up"]]
        computed = hand_values(rules_of(row), hand, up, without(shoe_of(row), *hand, up))
        expected = {action: float(row[action]) for action in Action if row.get(action)}
        assert computed.values == pytest.approx(expected, abs=1e-9), row
        assert expected[computed.best] == max(expected.values()), row


def test_dealer_outcomes():
    for row in reference("dealer_probabilities"):
        up = POINTS[row["up"]]
        computed = dealer_outcomes(rules_of(row), up, without(shoe_of(row), up))
        totals = {total: float(row[f"p{total}"]) for total in range(17, 22)}
        assert computed.totals == pytest.approx(totals, abs=1e-9), row
        assert computed.bust == pytest.approx(float(row["bust"]), abs=1e-9), row
        assert computed.natural == pytest.approx(float(row["blackjack"]), abs=1e-9), row


@pytest.mark.parametrize("hit_soft_17", ["false", "true"])
def test_basic_strategy_with_its_fallbacks(hit_soft_17):
    expected = {}
    for line in reference("basic_strategy"):
        if line["hit_soft_17"] == hit_soft_17:
            row = Row(HandKind(line["kind"]), POINTS.get(line["hand"]) or int(line["hand"]))
            for up in "23456789TA":
                expected[row, POINTS[up]] = tuple(LETTERS[letter] for letter in line[up].upper())

    rules = rules_of({"hit_soft_17": hit_soft_17, "late_surrender": "true"})
    plays = basic_strategy(rules, full_shoe(6)).plays
    assert len(expected) == 360
    assert {cell: plays[cell] for cell in expected} == expected
