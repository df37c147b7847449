"""The exact return of playing by a chart.

A split hand is allowed no action that the pair was not. So a chart that splits a pair splits it
again whenever it may, and the weights in `splits` hold for it.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from croupier_server.analysis.exact.checks import out_of_cards
from croupier_server.analysis.exact.deals import DRAWS, PAIRS, InitialDeal, deal_of, deals
from croupier_server.analysis.exact.draws import Numbers
from croupier_server.analysis.exact.fixed_play import follow
from croupier_server.analysis.exact.moves import ACTIONS, SPLIT, STAND, actions_of
from croupier_server.analysis.exact.rule_tables import holdings, start_of
from croupier_server.analysis.exact.splits import split_of
from croupier_server.domain.blackjack.rules import MAX_HANDS, Rules
from croupier_server.domain.strategy.chart import Chart, Play, Row


def chart_return(rules: Rules, shoe: Sequence[int], chart: Chart) -> float:
    """The player's average return per unit bet on the next round, never insuring."""
    total = sum(_share(deal, chart) for deal in deals(rules, shoe))
    if math.isnan(total):
        raise out_of_cards()
    return float(total)


def cell_costs(
    rules: Rules, shoe: Sequence[int], best: Chart, up: int, plays: Mapping[Row, Play]
) -> dict[Row, float]:
    """For each row, the return that `best` would lose if only that row's play changed.

    A row is left out if the shoe has too few cards to value its play.
    """
    if not shoe[up - 1]:
        return dict.fromkeys(plays, 0.0)
    deal = deal_of(rules, shoe, up)
    unchanged = _share(deal, best)
    costs = {
        row: float(unchanged - _share(deal, Chart({**best.plays, (row, up): play})))
        for row, play in plays.items()
    }
    return {row: cost for row, cost in costs.items() if not math.isnan(cost)}


def _share(deal: InitialDeal, chart: Chart) -> float:
    """What the rounds with this up card add to the return."""
    moves = _moves_by_holding(deal, chart, 1)[deal.start.holdings]
    after_split = _moves_by_holding(deal, chart, MAX_HANDS)
    dealt = np.zeros((1, len(moves)))
    dealt[0, DRAWS] = np.where(deal.in_play > 0, deal.chances, 0)
    share = deal.ended_by_the_peek()
    for card, hand in PAIRS.items():
        if moves[DRAWS[hand]] == SPLIT and dealt[0, DRAWS[hand]]:
            dealt[0, DRAWS[hand]] = 0
            split = split_of(deal.rules, deal.up, card)
            value = split.value(deal.without_pair(card), after_split[split.start.holdings])
            share += deal.chances[hand] * value
    return share + follow(deal.dealer, deal.shoe.reshape(1, -1), deal.start, moves, dealt)


def _moves_by_holding(deal: InitialDeal, chart: Chart, hands: int) -> Numbers:
    masks = start_of(deal.rules, deal.up, [], hands).facts["allowed"].tolist()
    moves = [
        ACTIONS.index(chart.choice(hand, deal.up, actions_of(mask))) if mask > 1 << STAND else STAND
        for hand, mask in zip(holdings(deal.rules, hands), masks, strict=True)
    ]
    return np.array(moves, np.int16)
