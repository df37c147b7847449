"""The exact return of a side bet on a full shoe, from the number of deals that make each result."""

from fractions import Fraction
from math import comb
from typing import NamedTuple

from croupier_server.domain.blackjack.side_bets import RESULTS, Paytable, Result, SideBet

_RANKS, _SUITS = 13, 4
_RUNS = 12
"""The sets of ranks that make a straight, from A 2 3 to Q K A."""
_CARDS_LOOKED_AT = {SideBet.PERFECT_PAIRS: 2, SideBet.TWENTY_ONE_PLUS_THREE: 3}


class SideBetOdds(NamedTuple):
    """The mean and variance of what one chip on a side bet gains."""

    expected_return: Fraction
    variance: Fraction


def side_bet_odds(paytable: Paytable, decks: int) -> SideBetOdds:
    """The bet's odds on a full shoe of so many decks.

    >>> side_bet_odds(Paytable(SideBet.PERFECT_PAIRS, (25, 12, 6)), decks=8).expected_return
    Fraction(-17, 415)
    """
    deals = deals_by_result(paytable.name, decks)
    mean, mean_square = (
        Fraction(
            sum(ways * paytable.net(result) ** power for result, ways in deals.items()),
            sum(deals.values()),
        )
        for power in (1, 2)
    )
    return SideBetOdds(mean, mean_square - mean**2)


def deals_by_result(bet: SideBet, decks: int) -> dict[Result | None, int]:
    """How many sets of cards have each result as their best. None counts those that lose."""
    suited_threes = _RANKS * _SUITS * comb(decks, 3)
    straight_flushes = _RUNS * _SUITS * decks**3
    ways = {
        Result.SAME_SUIT: _RANKS * _SUITS * comb(decks, 2),
        Result.SAME_COLOUR: _RANKS * 2 * decks**2,  # both red suits, or both black
        Result.MIXED: _RANKS * (2 * decks) ** 2,  # one red card and one black
        Result.SUITED_THREE_OF_A_KIND: suited_threes,
        Result.STRAIGHT_FLUSH: straight_flushes,
        Result.THREE_OF_A_KIND: _RANKS * comb(_SUITS * decks, 3) - suited_threes,
        Result.STRAIGHT: _RUNS * (_SUITS * decks) ** 3 - straight_flushes,
        Result.FLUSH: _SUITS * comb(_RANKS * decks, 3) - suited_threes - straight_flushes,
    }
    wins: dict[Result | None, int] = {result: ways[result] for result in RESULTS[bet]}
    return wins | {None: comb(_RANKS * _SUITS * decks, _CARDS_LOOKED_AT[bet]) - sum(wins.values())}
