"""The exact return of playing by a chart.

A split hand is allowed no action that the pair was not. So a chart that splits a pair splits it
again whenever it may, and the weights in `splits` hold for it.
"""

import math
from collections.abc import Sequence

import numpy as np

from croupier_server.analysis.exact.checks import out_of_cards
from croupier_server.analysis.exact.dealer import CARDS
from croupier_server.analysis.exact.deals import ACE_TEN, DRAWS, HANDS, Deal, deals
from croupier_server.analysis.exact.draws import Numbers, draw_of, softness, start_of, totals
from croupier_server.analysis.exact.fixed_play import follow
from croupier_server.analysis.exact.moves import (
    ACTIONS,
    STAND,
    SURRENDER_VALUE,
    allowed_actions,
    most_hands,
)
from croupier_server.analysis.exact.splits import split_value
from croupier_server.domain.blackjack.rules import MAX_HANDS, Action, Rules
from croupier_server.domain.blackjack.totals import ACE, TEN, score_points
from croupier_server.domain.strategy.chart import Chart

_LONG_HANDS = (
    *((2, 2, total - 4) for total in range(6, 15)),
    *((TEN, 2, total - 12) for total in range(15, 21)),
    *((ACE, ACE, total - 12) for total in range(13, 21)),
)
"""One hand for each total below 21, hard and soft, that three or more cards can make."""


def chart_return(rules: Rules, shoe: Sequence[int], chart: Chart) -> float:
    """The player's average return per unit bet on the next round, never insuring."""
    total = sum(_share(rules, deal, chart) for deal in deals(rules, shoe))
    if math.isnan(total):
        raise out_of_cards()
    return float(total)


def _share(rules: Rules, deal: Deal, chart: Chart) -> float:
    by_total = _long_hand_moves(chart, deal.up)
    moves = _moves_from([], by_total)
    dealt = np.zeros((1, len(moves)))
    share = -deal.lost_to_the_peek()
    for place in np.flatnonzero(deal.chances * deal.in_play):
        hand, chance = HANDS[place], deal.chances[place]
        action = chart.action(hand, deal.up, allowed_actions(rules, hand))
        if rules.naturals and place == ACE_TEN:
            share += chance * float(rules.natural_payout) * deal.no_natural[place]
        elif action is Action.SURRENDER:
            share += chance * SURRENDER_VALUE * deal.in_play[place]
        elif action is Action.SPLIT:
            share += chance * _split(rules, deal, chart, hand[0], by_total)
        else:
            moves[DRAWS[place]] = ACTIONS.index(action)
            dealt[0, DRAWS[place]] = chance
    return share + follow(deal.dealer, deal.shoe.reshape(1, -1), start_of([]), moves, dealt)


def _split(rules: Rules, deal: Deal, chart: Chart, card: int, by_total: Numbers) -> float:
    moves = _moves_from([card], by_total)
    for second in CARDS:
        hand = (card, second)
        action = chart.action(hand, deal.up, allowed_actions(rules, hand, MAX_HANDS))
        moves[draw_of([second])] = ACTIONS.index(action)
    return split_value(deal.dealer, deal.without_pair(card), card, moves, most_hands(rules, card))


def _long_hand_moves(chart: Chart, up: int) -> Numbers:
    """By softness and total."""
    moves = np.full((2, 22), STAND, np.int16)
    for hand in _LONG_HANDS:
        total, soft = score_points(hand)
        moves[int(soft), total] = ACTIONS.index(chart.action(hand, up, (Action.STAND, Action.HIT)))
    return moves


def _moves_from(cards: Sequence[int], by_total: Numbers) -> Numbers:
    return by_total[softness(cards).astype(np.intp), totals(cards)]
