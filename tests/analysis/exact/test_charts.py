"""Basic strategy beyond the reference charts, and what a chart costs."""

from dataclasses import replace

import pytest

from croupier_server.analysis.exact.api import basic_strategy, chart_return, expected_return
from croupier_server.domain.blackjack.rules import (
    EUROPEAN,
    SIMPLE,
    VEGAS,
    Action,
    HoleCard,
    NaturalTakes,
    Surrender,
)
from croupier_server.domain.blackjack.totals import full_shoe
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, HandKind, Row
from croupier_server.domain.strategy.comparison import differing_cells
from tests.analysis.exact import plain

NO_TENS = (24,) * 9 + (0,)
ONLY_ACES = (416,) + (0,) * 9
ONLY_FOURS = (0, 0, 0, 40, 0, 0, 0, 0, 0, 0)


@pytest.mark.parametrize("rules", [SIMPLE, VEGAS, EUROPEAN])
@pytest.mark.parametrize("shoe", [full_shoe(1), NO_TENS, ONLY_ACES, ONLY_FOURS])
def test_every_cell_ends_in_hit_or_stand(rules, shoe):
    plays = basic_strategy(rules, shoe).plays
    assert plays.keys() == {(row, up) for row in ROWS for up in UP_CARDS}
    assert {play[-1] for play in plays.values()} == {Action.HIT, Action.STAND}


def test_a_chart_names_only_actions_that_the_rules_allow():
    plays = basic_strategy(SIMPLE, full_shoe(1)).plays
    assert set(plays.values()) == {(Action.HIT,), (Action.STAND,)}


def test_without_a_peek_less_is_staked_against_a_ten():
    plays = basic_strategy(EUROPEAN, full_shoe(6)).plays
    assert plays[Row(HandKind.HARD, 11), 10] == plays[Row(HandKind.PAIR, 8), 10] == (Action.HIT,)


def test_with_a_peek_under_aces_only_each_column_is_that_of_its_own_game():
    peeked, unpeeked, mixed = (
        basic_strategy(replace(VEGAS, hole_card=hole_card), full_shoe(6)).plays
        for hole_card in (HoleCard.PEEKED, HoleCard.UNPEEKED, HoleCard.PEEKED_ACES)
    )
    assert mixed == {(row, up): (unpeeked if up == 10 else peeked)[row, up] for row, up in peeked}
    assert peeked != mixed != unpeeked


@pytest.mark.long
def test_a_cell_averages_its_two_card_hands_without_the_pairs():
    shoe = (0, 2, 3, 1, 3, 4, 2, 2, 1, 6)
    rules = replace(VEGAS, max_hands=1)
    plays = basic_strategy(rules, shoe).plays
    for total in (8, 10, 12, 14):
        for up in (2, 5, 7):
            rest = plain.without(shoe, up)
            sums = dict.fromkeys([Action.STAND, Action.HIT, Action.DOUBLE], 0.0)
            for low in range(max(2, total - 10), (total + 1) // 2):
                hand = (low, total - low)
                if ways := rest[low - 1] * rest[total - low - 1]:
                    for action in sums:
                        unseen = plain.without(rest, *hand)
                        sums[action] += ways * plain.value(rules, hand, up, unseen, action)
            assert plays[Row(HandKind.HARD, total), up][0] is max(sums, key=sums.get)


def test_early_surrender_gives_up_more_hands_and_only_where_it_is_offered():
    def surrendered(surrender, up):
        rules = replace(EUROPEAN, surrender=surrender, natural_takes=NaturalTakes.ORIGINAL)
        plays = basic_strategy(rules, full_shoe(6)).plays
        hard = [row for row in ROWS if row.kind is HandKind.HARD]
        return [row.number for row in hard if plays[row, up][0] is Action.SURRENDER]

    assert surrendered(Surrender.EARLY, 1) == [5, 6, 7, 12, 13, 14, 15, 16, 17]
    assert surrendered(Surrender.EARLY_NOT_ACE, 1) == []
    assert (
        surrendered(Surrender.EARLY, 10) == surrendered(Surrender.EARLY_NOT_ACE, 10) == [14, 15, 16]
    )


def test_charts_differ_only_where_the_rules_let_them():
    early = replace(EUROPEAN, surrender=Surrender.EARLY)
    not_ace = replace(early, surrender=Surrender.EARLY_NOT_ACE)
    one, other = (basic_strategy(rules, full_shoe(6)) for rules in (early, not_ace))
    assert {up for _, up in differing_cells(early, one, other)} == {1}
    assert list(differing_cells(not_ace, one, other)) == []


def test_a_total_made_only_by_longer_hands_is_judged_by_them():
    # The dealer always reaches 20, so 16 can only be saved by another four.
    assert basic_strategy(VEGAS, ONLY_FOURS).plays[Row(HandKind.HARD, 16), 4] == (Action.HIT,)


def test_a_cell_that_cannot_come_up_is_that_of_a_full_shoe():
    depleted, full = basic_strategy(VEGAS, NO_TENS), basic_strategy(VEGAS, full_shoe(6))
    assert all(depleted.plays[row, 10] == full.plays[row, 10] for row in ROWS)


@pytest.mark.parametrize("rules", [SIMPLE, VEGAS, EUROPEAN])
def test_basic_strategy_gives_up_little_to_play_by_composition(rules):
    shoe = full_shoe(6)
    cost = expected_return(rules, shoe) - chart_return(rules, shoe, basic_strategy(rules, shoe))
    assert 0 <= cost < 1e-4


def test_never_splitting_returns_what_a_game_without_splits_does():
    shoe = full_shoe(6)
    unsplit = replace(VEGAS, max_hands=1)
    best = basic_strategy(VEGAS, shoe)
    timid = Chart({cell: play[play[0] is Action.SPLIT :] for cell, play in best.plays.items()})
    assert chart_return(VEGAS, shoe, timid) == pytest.approx(chart_return(unsplit, shoe, best))
    assert chart_return(VEGAS, shoe, timid) < chart_return(VEGAS, shoe, best)
