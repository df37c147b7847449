"""The value of standing, hitting and doubling at every draw that a hand can take.

One pass from the highest draw down meets each hand after all that it can become. It works in
paybacks, to which a bust adds nothing, so only the cards that keep a hand alive are visited.

Under a peek, a value counts a dealer natural as 0 and is not yet divided by the chance of none.
That lets the hole card be treated as drawn after the player's cards, at the shoe's plain odds.

A value is NaN where some line of play runs out of cards. A hit leaves one for the dealer.
"""

import numpy as np

from croupier_server.analysis.exact.dealer_tables import UpCard
from croupier_server.analysis.exact.draws import (
    COPIES,
    FITTING,
    RANKS,
    SIZE,
    WITH_CARD,
    Floats,
    Numbers,
    Start,
    safe_ranks,
    total_of,
)
from croupier_server.analysis.exact.moves import DOUBLE, HIT, STAND, TIE, UNKNOWN
from croupier_server.analysis.exact.standing import in_play, paybacks
from croupier_server.analysis.jit import inlined, kernel

IN_PLAY = DOUBLE + 1
"""The column after the moves': the chance that the hand is played, or 0 if it cannot be dealt."""


@kernel
def solve(dealer: UpCard, shoe: Floats, start: Start) -> Floats:
    """By draw and move: the value of that move followed by best play."""
    draws = FITTING[start.points]
    cards = shoe.sum()
    possible = np.empty((1, draws), np.bool_)
    for draw in range(draws):
        possible[0, draw] = _holds(shoe, draw)
    standing = paybacks(dealer, shoe.reshape(1, RANKS), start, possible)[0]

    values = np.zeros((draws, IN_PLAY + 1))
    best = np.zeros(draws)
    for draw in range(draws - 1, -1, -1):
        left = cards - SIZE[draw]
        stake = in_play(dealer, shoe, draw, left)
        if not possible[0, draw] or stake == 0:
            continue
        hit = one_card = 0.0 if left > 1 else np.nan
        for rank in range(safe_ranks(start, draw)):
            copies = shoe[rank] - COPIES[draw, rank]
            if copies > 0:
                hit += copies * best[WITH_CARD[draw, rank]]
                one_card += copies * standing[WITH_CARD[draw, rank]]
        best[draw] = standing[draw]
        if total_of(start, draw) < 21:
            best[draw] = np.maximum(standing[draw], hit / left)
        values[draw, STAND] = standing[draw] - stake
        values[draw, HIT] = hit / left - stake
        values[draw, DOUBLE] = 2 * (one_card / left - stake)
        values[draw, IN_PLAY] = stake
    return values


@inlined
def _holds(shoe: Floats, draw: int) -> bool:
    enough = True
    for rank in range(RANKS):
        enough &= COPIES[draw, rank] <= shoe[rank]
    return enough


@kernel
def best_moves(values: Floats, rows: Numbers, last_allowed: Numbers) -> Numbers:
    """By draw: the best move up to `last_allowed[draw]`, judged by `values[rows[draw]]`."""
    moves = np.empty(len(rows), np.int16)
    for draw, row in enumerate(rows):
        best = STAND
        for move in range(HIT, last_allowed[draw] + 1):
            gain = values[row, move] - values[row, best]
            if np.isnan(gain):
                best = UNKNOWN
                break
            if gain > TIE * values[row, IN_PLAY]:
                best = move
        moves[draw] = best
    return moves
