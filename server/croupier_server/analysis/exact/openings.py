"""Best play from every first two cards, and so the return of a whole round."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from croupier_server.analysis.exact.best_play import best_moves, solve
from croupier_server.analysis.exact.checks import out_of_cards
from croupier_server.analysis.exact.deals import ACE_TEN, DRAWS, HANDS, PAIRS, Deal, deals
from croupier_server.analysis.exact.draws import FITTING, WITH_CARD, Flags, Floats, start_of
from croupier_server.analysis.exact.moves import (
    ACTIONS,
    DOUBLE,
    SPLIT,
    STAND,
    SURRENDER,
    SURRENDER_VALUE,
    allowed_actions,
    most_hands,
)
from croupier_server.analysis.exact.splits import last_allowed, split_value
from croupier_server.domain.blackjack.rules import Rules


def expected_return(rules: Rules, shoe: Sequence[int]) -> float:
    """The player's average return per unit bet on the next round, with best play."""
    total = 0.0
    for deal in deals(rules, shoe):
        values = opening_values(rules, deal, solve_all(deal))
        best = np.where(allowed_moves(rules), values, -np.inf).max(axis=1)
        total += float(deal.chances @ best) - deal.lost_to_the_peek()
    return total


def solve_all(deal: Deal) -> Floats:
    """Starting from no cards makes every draw a whole hand."""
    return solve(deal.dealer, deal.shoe, start_of([]))


def opening_values(rules: Rules, deal: Deal, solved: Floats) -> Floats:
    """By each of HANDS and ACTIONS, as in `best_play`; 0 if never played or not allowed."""
    played = allowed_moves(rules) & (deal.chances * deal.in_play > 0)[:, np.newaxis]
    values = np.zeros(played.shape)
    values[:, : DOUBLE + 1] = solved[DRAWS, : DOUBLE + 1]
    values[:, SURRENDER] = SURRENDER_VALUE * deal.in_play
    if rules.naturals:
        values[ACE_TEN, STAND] = float(rules.natural_payout) * deal.no_natural[ACE_TEN]
    for card, hand in PAIRS.items():
        if played[hand, SPLIT]:
            rows = WITH_CARD[: FITTING[card], card - 1].copy()
            moves = best_moves(solved, rows, last_allowed(rules, card))
            unseen, hands = deal.without_pair(card), most_hands(rules, card)
            values[hand, SPLIT] = split_value(deal.dealer, unseen, card, moves, hands)
    values[~played] = 0
    if np.isnan(values).any():
        raise out_of_cards()
    return values


@lru_cache(maxsize=32)
def allowed_moves(rules: Rules) -> Flags:
    """By each of HANDS and ACTIONS."""
    allowed = [allowed_actions(rules, hand) for hand in HANDS]
    return np.array([[action in actions for action in ACTIONS] for actions in allowed])
