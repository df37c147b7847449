"""The basic strategy chart of a shoe.

A cell takes the action that is best on average over its two-card hands. Pairs have their own
rows, so they count toward a total only if no other hand makes it. A total that the shoe can make
only from more cards is judged by the shortest such hands. A cell that can never come up is
filled from a full shoe, so that every chart is complete.
"""

import math
from collections.abc import Sequence

import numpy as np

from croupier_server.analysis.exact.best_play import IN_PLAY
from croupier_server.analysis.exact.deals import HANDS, PAIRS, InitialDeal, deals
from croupier_server.analysis.exact.draws import COPIES, SIZE, Flags, Floats
from croupier_server.analysis.exact.moves import ACTIONS, HIT, SPLIT, actions_of, best_action
from croupier_server.analysis.exact.openings import allowed_moves, best_play
from croupier_server.analysis.exact.rule_tables import holdings
from croupier_server.domain.blackjack.rules import Action, Rules
from croupier_server.domain.blackjack.totals import full_shoe, score_points
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, HandKind, Play, Row


def basic_strategy(rules: Rules, shoe: Sequence[int]) -> Chart:
    cells = [(row, up) for row in ROWS for up in UP_CARDS]
    plays = _reachable_plays(rules, shoe)
    if len(plays) < len(cells):
        plays = _reachable_plays(rules, full_shoe(rules.decks)) | plays
    return Chart({cell: plays[cell] for cell in cells})


def _reachable_plays(rules: Rules, shoe: Sequence[int]) -> dict[tuple[Row, int], Play]:
    return {cell: play for deal in deals(rules, shoe) for cell, play in column(deal).items()}


def column(deal: InitialDeal) -> dict[tuple[Row, int], Play]:
    """The chart's column for one up card, without the cells that this shoe can never deal."""
    plays: dict[tuple[Row, int], Play] = {}
    openings, solved = best_play(deal)
    legal = allowed_moves(deal)
    for row in ROWS:
        if row.number == 21:
            plays[row, deal.up] = (Action.STAND,)
        elif values := _two_cards(deal, openings, legal, row) or _more_cards(deal, solved, row):
            plays[row, deal.up] = _play(values)
    return plays


def _two_cards(deal: InitialDeal, openings: Floats, legal: Flags, row: Row) -> dict[Action, float]:
    """Each action's average value over the row's two-card hands, or {} if none can be dealt."""
    played = deal.chances * deal.in_play
    for group in _HAND_GROUPS[row]:
        if chance := played[group].sum():
            average = deal.chances[group] @ openings[group] / chance
            return {
                action: average[move]
                for move, action in enumerate(ACTIONS)
                if legal[group[0], move] and (move != SPLIT or row.kind is HandKind.PAIR)
            }
    return {}


def _more_cards(deal: InitialDeal, solved: Floats, row: Row) -> dict[Action, float]:
    """Each action's average value over the row's shortest hands of three or more cards."""
    if row.kind is HandKind.PAIR:
        return {}
    score = (row.number, row.kind is HandKind.SOFT)
    in_row = np.array([(hand.total, hand.soft) == score for hand in holdings(deal.rules, 1)])
    masks = deal.start.facts["allowed"]
    deciding = (in_row & (masks >> HIT & 1 == 1))[deal.start.holdings]
    draws = np.flatnonzero(deciding & (SIZE > 2) & (solved[:, IN_PLAY] > 0))
    draws = draws[~np.isnan(solved[draws]).any(axis=1)]
    if len(draws) == 0:
        return {}
    draws = draws[SIZE[draws] == SIZE[draws].min()]
    counts = deal.shoe.astype(int).tolist()
    ways = [float(math.prod(map(math.comb, counts, COPIES[draw].tolist()))) for draw in draws]
    sums = np.array(ways) @ solved[draws]
    actions = actions_of(masks[deal.start.holdings[draws[0]]])
    return {action: sums[ACTIONS.index(action)] / sums[IN_PLAY] for action in actions}


def _play(values: dict[Action, float]) -> Play:
    """The best action, then the best without doubling or surrender, then without splitting."""
    choices = (ACTIONS, (Action.STAND, Action.HIT, Action.SPLIT), (Action.STAND, Action.HIT))
    bests = (best_action({a: values[a] for a in among if a in values}) for among in choices)
    return tuple(dict.fromkeys(bests))


def _hand_groups(row: Row) -> list[list[int]]:
    """The row's hands as indexes into HANDS: its own first, then the pairs to fall back on."""
    if row.kind is HandKind.PAIR:
        return [[PAIRS[row.number]]]
    score = (row.number, row.kind is HandKind.SOFT)
    hands = [place for place, hand in enumerate(HANDS) if score_points(hand) == score]
    pairs = [place for place in hands if place in PAIRS.values()]
    return [[place for place in hands if place not in pairs], pairs]


_HAND_GROUPS = {row: _hand_groups(row) for row in ROWS}
