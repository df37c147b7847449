"""Best play from each two-card hand (an opening), and from that the return of a whole round."""

from collections.abc import Sequence

import numpy as np

from croupier_server.analysis.exact.best_play import IN_PLAY, solve
from croupier_server.analysis.exact.checks import out_of_cards
from croupier_server.analysis.exact.deals import DRAWS, PAIRS, InitialDeal, deals
from croupier_server.analysis.exact.draws import FITTING, WITH_CARD, Flags, Floats
from croupier_server.analysis.exact.moves import ACTIONS, SPLIT
from croupier_server.analysis.exact.splits import split_of
from croupier_server.domain.blackjack.rules import Rules

_BITS = 1 << np.arange(len(ACTIONS))
_BESIDE = {card: WITH_CARD[: FITTING[card], card].copy() for card in PAIRS}
"""`_BESIDE[card][draw]` is the whole hand made of that draw and one card of a split pair."""


def expected_return(rules: Rules, shoe: Sequence[int]) -> float:
    """The player's average return per unit bet on the next round, with best play."""
    total = 0.0
    for deal in deals(rules, shoe):
        total += share_of_return(deal, best_play(deal)[0])
    return total


def share_of_return(deal: InitialDeal, openings: Floats) -> float:
    """What the rounds with this up card add to the return, with best play."""
    best = np.where(allowed_moves(deal), openings, -np.inf).max(axis=1)
    return float(deal.chances @ best) + deal.ended_by_the_peek()


def best_play(deal: InitialDeal) -> tuple[Floats, Floats]:
    """Return `openings[hand, move]` for the two-card HANDS, with splits, and `solve`'s table.

    An opening's value is 0 if the move is not allowed, or the hand is never played.
    """
    values = solve(deal.dealer, deal.shoe, deal.start)
    played = allowed_moves(deal) & (deal.chances * deal.in_play > 0)[:, np.newaxis]
    openings = values[DRAWS, :IN_PLAY]
    for card, hand in PAIRS.items():
        if played[hand, SPLIT]:
            split = split_of(deal.rules, deal.up, card)
            openings[hand, SPLIT] = split.best_value(deal.without_pair(card), values, _BESIDE[card])
    openings[~played] = 0
    if np.isnan(openings).any():
        raise out_of_cards()
    return openings, values


def allowed_moves(deal: InitialDeal) -> Flags:
    """`allowed[hand, move]` for the two-card HANDS."""
    masks = deal.start.facts["allowed"][deal.start.holdings[DRAWS]]
    flags: Flags = masks[:, np.newaxis] & _BITS != 0
    return flags
