"""The exact returns of side bets, against reference figures and against judging every deal."""

import doctest
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

from croupier_server.domain.blackjack import side_bet_odds as odds
from croupier_server.domain.blackjack.side_bets import Paytable, SideBet, best_result
from croupier_server.domain.cards.card import PACK
from tests.harness.expect import reference_rows


@pytest.mark.parametrize("row", reference_rows("side_bets.csv"))
def test_the_reference_figures(row):
    bet, decks = SideBet(row["bet"]), int(row["decks"])
    *wins, losses = odds.deals_by_result(bet, decks).values()
    assert (wins, sum(wins) + losses) == ([*map(int, row["ways"].split())], int(row["total"]))
    mean, variance = odds.side_bet_odds(Paytable(bet, (*map(int, row["pays"].split()),)), decks)
    assert mean == Fraction(row["return_fraction"])
    assert variance == pytest.approx(float(row["variance"]), abs=1e-6)


def test_the_counts_are_those_of_judging_each_deal_as_a_table_does():
    pairs, poker = SideBet
    judged = Counter(best_result(pairs, *two, "2C") for two in combinations([*PACK] * 3, 2))
    assert judged == Counter(odds.deals_by_result(pairs, 3))
    judged = Counter(best_result(poker, *three) for three in combinations(PACK, 3))
    assert judged == Counter(odds.deals_by_result(poker, 1))


def test_the_worked_example():
    assert doctest.testmod(odds) == (0, 1)
