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
"""The index of `solve`'s last column: the chance that the hand is played, or 0 if never dealt."""


@kernel
def solve(dealer: UpCard, shoe: Floats, start: Start) -> Floats:
    """`values[draw, move]`: the value of that move, followed by best play.

    A move that is not allowed is left at 0, and so is a split, which `splits` values.
    """
    possible = possible_draws(shoe, start.points)
    standing = paybacks(dealer, shoe.reshape(1, BY_CARD), start, possible.reshape(1, -1))[0]

    draws, cards = len(possible), shoe.sum()
    values = np.zeros((draws, IN_PLAY + 1))
    after_hit = np.zeros(draws)  # each draw's payback when played at its best
    after_double = np.zeros(draws)  # each draw's payback if it must stand with twice the stake
    for draw in range(draws - 1, -1, -1):
        left = cards - SIZE[draw]
        natural = natural_chance(dealer, shoe, draw, left)
        in_play = 1 - natural if dealer.peeked else 1.0
        if not possible[draw] or in_play == 0:
            continue

        hit = double = 0.0 if left > 1 else np.nan  # the last card is kept for the dealer
        for card in range(ACE, highest_safe_card(start.points, draw) + 1):
            copies = shoe[card] - COPIES[draw, card]
            if copies > 0:
                hit += copies * after_hit[WITH_CARD[draw, card]]
                double += copies * after_double[WITH_CARD[draw, card]]

        facts, stake = start.facts[start.holdings[draw]], single_stake(start, natural)
        values[draw, IN_PLAY] = in_play
        values[draw, STAND] = best = standing[draw] + natural * facts.refund - stake
        if facts.allowed & 1 << HIT:
            values[draw, HIT] = value = hit / left - stake
            best = np.maximum(best, value)  # unlike max, this keeps a NaN
        if facts.allowed & 1 << DOUBLE:
            values[draw, DOUBLE] = value = double / left - doubled_stake(start, natural)
            best = np.maximum(best, value)
        if facts.allowed & 1 << SURRENDER:
            values[draw, SURRENDER] = value = surrender_value(facts, natural)
            best = np.maximum(best, value)
        after_hit[draw] = best + stake
        after_double[draw] = 2 * standing[draw] + natural * facts.doubled_refund
    return values


@kernel
def best_moves(values: Floats, rows: Numbers, allowed: Numbers) -> Numbers:
    """For each draw, the best move in the mask `allowed[draw]`, judged by `values[rows[draw]]`."""
    moves = np.empty(len(rows), np.int16)
    for draw, row in enumerate(rows):
        best = STAND
        for move in (HIT, DOUBLE, SURRENDER):
            if allowed[draw] & 1 << move:
                gain = values[row, move] - values[row, best]
                if np.isnan(gain):
                    best = UNKNOWN
                    break
                if gain > TIE * values[row, IN_PLAY]:
                    best = move
        moves[draw] = best
    return moves
