"""What a finished hand wins or loses. The table and the analysis engines all ask this module.

The dealer's hand is given as its final total, above 21 if bust, and whether it is a natural.
"""

import math
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from croupier_server.domain.blackjack.holding import Holding, is_charlie, is_natural
from croupier_server.domain.blackjack.rules import NaturalTakes, Rules
from croupier_server.domain.blackjack.table import Outcome
from croupier_server.domain.blackjack.totals import ACE, TEN

SURRENDER_NET = Fraction(-1, 2)
INSURANCE_PAYS = 2


class Finished(NamedTuple):
    """A hand that has no more to decide."""

    hand: Holding
    doubled: bool = False
    surrendered: bool = False
    first: bool = True
    """Whether it is the first of its spot's hands, which holds the original bet."""
    even_money: bool = False

    @property
    def bets(self) -> int:
        return 2 if self.doubled else 1


class Waits(IntEnum):
    """How much of the dealer's hand a result depends on. The dealer plays as far as any needs."""

    NOTHING = 0
    NATURAL = 1
    """Only a natural matters, so the dealer needs a second card under an ace or a ten."""
    TOTAL = 2
    """The dealer takes a second card, and more while `Rules.dealer_draws`."""


def natural_card(rules: Rules, up: int) -> int | None:
    """The second card that would give the dealer a natural, if any would."""
    return ACE + TEN - up if rules.naturals and up in (ACE, TEN) else None


def outcome(rules: Rules, played: Finished, dealer_total: int, dealer_natural: bool) -> Outcome:
    hand = played.hand
    if played.even_money:
        return Outcome.WIN
    if played.surrendered:
        return Outcome.SURRENDER
    if hand.total > 21:
        return Outcome.BUST
    if is_natural(rules, hand):
        return Outcome.PUSH if dealer_natural else Outcome.NATURAL
    if dealer_natural:
        return Outcome.LOSE
    if dealer_total > 21 or hand.total > dealer_total or _beats_any_total(rules, hand):
        return Outcome.WIN
    return Outcome.PUSH if hand.total == dealer_total else Outcome.LOSE


def net(rules: Rules, played: Finished, dealer_total: int, dealer_natural: bool) -> Fraction | int:
    """What the hand wins, or if negative loses, in initial bets."""
    match outcome(rules, played, dealer_total, dealer_natural):
        case Outcome.WIN:
            return played.bets
        case Outcome.LOSE | Outcome.BUST:
            return -_taken_by_natural(rules, played) if dealer_natural else -played.bets
        case Outcome.NATURAL:
            return rules.natural_payout
        case Outcome.SURRENDER:
            return SURRENDER_NET
        case Outcome.PUSH | Outcome.VOID:
            return 0


def chips_won(
    rules: Rules, played: Finished, dealer_total: int, dealer_natural: bool, bet: int, stake: int
) -> int:
    """Like `net`, in whole chips. The hand's `stake` is its initial `bet` plus any double."""
    won = net(rules, played, dealer_total, dealer_natural)
    if not played.doubled:
        return math.floor(bet * won)
    # A double may be for less than the bet, so the two parts of the stake are settled apart.
    undoubled = net(rules, played._replace(doubled=False), dealer_total, dealer_natural)
    return math.floor(bet * undoubled + (stake - bet) * (won - undoubled))


def waits_for(rules: Rules, played: Finished) -> Waits:
    hand = played.hand
    if not (played.surrendered or hand.total > 21 or _beats_any_total(rules, hand)):
        return Waits.TOTAL
    if net(rules, played, 21, True) != net(rules, played, 21, False):
        return Waits.NATURAL
    return Waits.NOTHING


def _beats_any_total(rules: Rules, hand: Holding) -> bool:
    if hand.total == 21 and rules.twenty_one_wins:
        return True
    return is_natural(rules, hand) or is_charlie(rules, hand)


def _taken_by_natural(rules: Rules, played: Finished) -> int:
    match rules.natural_takes:
        case NaturalTakes.ALL:
            return played.bets
        case NaturalTakes.ORIGINAL:
            return 1 if played.first else 0
        case NaturalTakes.ORIGINAL_AND_BUSTED:
            return played.bets if played.hand.total > 21 else 1
