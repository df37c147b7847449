"""The value of each move, and the best one, at every hand that a start can become.

A hit is worth the average of the hands that it leads to, each played at its best. A card always
leads to a higher draw, so one pass from the highest draw down meets each hand after all of those.
"""

import numpy as np

from croupier_server.analysis.exact.dealer_tables import UpCard
from croupier_server.analysis.exact.draws import (
    BY_CARD,
    COPIES,
    SIZE,
    WITH_CARD,
    Floats,
    Numbers,
    highest_safe_card,
    possible_draws,
)
from croupier_server.analysis.exact.moves import (
    ACTIONS,
    DOUBLE,
    HIT,
    STAND,
    SURRENDER,
    TIE,
    UNKNOWN,
)
from croupier_server.analysis.exact.naturals import (
    doubled_stake,
    natural_chance,
    single_stake,
    surrender_value,
)
from croupier_server.analysis.exact.rule_tables import Start
from croupier_server.analysis.exact.standing import paybacks
from croupier_server.analysis.jit import kernel
from croupier_server.domain.blackjack.totals import ACE

IN_PLAY = len(ACTIONS)
"""The column after the moves': the chance that the hand is played, or 0 if it cannot be dealt."""


@kernel
def solve(dealer: UpCard, shoe: Floats, start: Start) -> Floats:
    """The values that `weigh` gives, with no paybacks to hand."""
    return weigh(dealer, shoe, start, standing_paybacks(dealer, shoe, start))[0]


@kernel
def standing_paybacks(dealer: UpCard, shoe: Floats, start: Start) -> Floats:
    """For each draw that the shoe holds, the payback of standing on it."""
    wanted = possible_draws(shoe, start.points).reshape(1, -1)
    standing: Floats = paybacks(dealer, shoe.reshape(1, BY_CARD), start, wanted)[0]
    return standing


@kernel
def weigh(dealer: UpCard, shoe: Floats, start: Start, standing: Floats) -> tuple[Floats, Numbers]:
    """`values[draw, move]`, for that move followed by best play, and each draw's best move.

    A move that is not allowed is left at 0, and so is a split, which `splits` values.
    """
    draws, cards = len(standing), shoe.sum()
    possible = possible_draws(shoe, start.points)
    values = np.zeros((draws, IN_PLAY + 1))
    moves = np.full(draws, STAND, np.int16)
    after_hit = np.zeros(draws)  # each draw's payback when played at its best
    after_double = np.zeros(draws)  # and when made to stand with twice the stake
    for draw in range(draws - 1, -1, -1):
        left = cards - SIZE[draw]
        natural = natural_chance(dealer, shoe, draw, left)
        in_play = 1 - natural if dealer.peeked else 1.0
        if not possible[draw] or in_play == 0:
            continue
        facts = start.facts[start.holdings[draw]]
        stake = single_stake(start, natural)
        values[draw, IN_PLAY] = in_play
        values[draw, STAND] = best = standing[draw] + natural * facts.refund - stake

        if facts.allowed > 1 << STAND:
            hit = double = 0.0 if left > 1 else np.nan  # the last card is kept for the dealer
            for card in range(ACE, highest_safe_card(start.points, draw) + 1):
                copies = shoe[card] - COPIES[draw, card]
                if copies > 0:
                    hit += copies * after_hit[WITH_CARD[draw, card]]
                    double += copies * after_double[WITH_CARD[draw, card]]
            if facts.allowed & 1 << HIT:
                values[draw, HIT] = hit / left - stake
            if facts.allowed & 1 << DOUBLE:
                values[draw, DOUBLE] = double / left - doubled_stake(start, natural)
            if facts.allowed & 1 << SURRENDER:
                values[draw, SURRENDER] = surrender_value(facts, natural)
            for move in (HIT, DOUBLE, SURRENDER):
                if facts.allowed & 1 << move:
                    gain = values[draw, move] - best
                    if np.isnan(gain):
                        best, moves[draw] = np.nan, UNKNOWN
                    elif gain > TIE * in_play:
                        best, moves[draw] = values[draw, move], move

        after_hit[draw] = best + stake
        after_double[draw] = 2 * standing[draw] + natural * facts.doubled_refund
    return values, moves
