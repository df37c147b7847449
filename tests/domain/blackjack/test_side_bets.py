"""What the table pays for Perfect Pairs and 21+3."""

import itertools
from collections import Counter
from fractions import Fraction

import pytest

from croupier_server.domain.blackjack import seats
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.blackjack.shoe import Shoe
from croupier_server.domain.blackjack.side_bet_odds import side_bet_odds
from croupier_server.domain.blackjack.stakes import SideStake, SpotBet
from croupier_server.domain.blackjack.table import Seat, Table, Timers
from croupier_server.domain.cards.card import PACK
from tests.domain.blackjack.test_random_play import PAYTABLES

RULES = Rules(decks=3, side_bets=PAYTABLES, twenty_one_wins=True)
BET = SpotBet(1, tuple(SideStake(paytable.name, 1) for paytable in PAYTABLES))
NEXT_SHOE = Shoe.from_secret(bytes(32), 2)


def settled(first, second, up):
    """The two side bets, as a table settles them when it deals these cards."""
    shoe = Shoe.from_secret(bytes(32), 1)
    shoe.order = f"{first}2C{second}{up}" + "2C" * 152
    seat = Seat(1, "ada", "", BET.total)
    table = Table(RULES, Timers(), None, NEXT_SHOE, shoe, seats=[seat])
    seats.bet(Move(table, 0, bytes), "ada", spots=[BET])
    return seat.spots[0].side_bets


@pytest.mark.parametrize(
    ("cards", "pair", "poker_hand"),
    [
        ("7H 7H 7H", ("same_suit", 26), ("suited_three_of_a_kind", 101)),
        ("7H 7H 2H", ("same_suit", 26), ("flush", 6)),
        ("7H 7D 7H", ("same_colour", 13), ("three_of_a_kind", 31)),
        ("7S 7C 8S", ("same_colour", 13), (None, 0)),
        ("7H 7S 2D", ("mixed", 7), (None, 0)),
        ("KH QH JH", (None, 0), ("straight_flush", 41)),
        ("KH 5S KH", (None, 0), (None, 0)),
        ("3H AS 2H", (None, 0), ("straight", 11)),
        ("AS QH KH", (None, 0), ("straight", 11)),
        ("KH AS 2H", (None, 0), (None, 0)),
        ("KH AH 2H", (None, 0), ("flush", 6)),
    ],
)
def test_only_the_best_result_pays(cards, pair, poker_hand):
    assert [(bet.result, bet.payout) for bet in settled(*cards.split())] == [pair, poker_hand]


@pytest.mark.long
def test_over_every_deal_the_payouts_average_to_the_exact_return():
    """Three decks are the fewest that hold every result. A deal counts for each set of copies."""
    nets = {paytable.name: Counter() for paytable in PAYTABLES}
    for first, second, up in itertools.product(PACK, repeat=3):
        ways = 3 * (3 - (second == first)) * (3 - (up == first) - (up == second))
        for bet in settled(first, second, up):
            nets[bet.name][bet.payout - bet.stake] += ways
    for paytable in PAYTABLES:
        deals = nets[paytable.name]
        assert deals.total() == 156 * 155 * 154
        mean, mean_square = (
            Fraction(sum(net**power * ways for net, ways in deals.items()), deals.total())
            for power in (1, 2)
        )
        assert (mean, mean_square - mean**2) == side_bet_odds(paytable, decks=3)
