"""The value of playing by a strategy that is already chosen.

One pass from the lowest draw up carries each hand's weight on to the hands that its move leads
to. The dealer is then worked out only for the hands that end up standing, which are far fewer
than best play has to weigh. Values follow the conventions of `best_play`.
"""

import numpy as np

from croupier_server.analysis.exact.dealer_tables import UpCard
from croupier_server.analysis.exact.draws import (
    COPIES,
    SIZE,
    WITH_CARD,
    Floats,
    Numbers,
    Start,
    safe_ranks,
)
from croupier_server.analysis.exact.moves import HIT, STAND, UNKNOWN
from croupier_server.analysis.exact.standing import in_play, paybacks
from croupier_server.analysis.jit import kernel


@kernel
def follow(dealer: UpCard, shoes: Floats, start: Start, moves: Numbers, dealt: Floats) -> float:
    """The sum of the values of the hands in `dealt`, which weighs them by shoe and draw."""
    playing = dealt.copy()
    standing = np.zeros(dealt.shape)
    value = 0.0
    for number, shoe in enumerate(shoes):
        cards = shoe.sum()
        for draw, move in enumerate(moves):
            weight = playing[number, draw]
            left = cards - SIZE[draw]
            if dealt[number, draw]:
                value -= dealt[number, draw] * in_play(dealer, shoe, draw, left)
            if weight == 0:
                continue
            if move == STAND:
                standing[number, draw] += weight
            elif move == UNKNOWN or left <= 1:
                return np.nan
            elif move == HIT:
                for rank in range(safe_ranks(start, draw)):
                    copies = shoe[rank] - COPIES[draw, rank]
                    playing[number, WITH_CARD[draw, rank]] += weight / left * copies
            else:
                value -= weight * in_play(dealer, shoe, draw, left)
                for rank in range(safe_ranks(start, draw)):
                    copies = shoe[rank] - COPIES[draw, rank]
                    standing[number, WITH_CARD[draw, rank]] += 2 * weight / left * copies

    paid = paybacks(dealer, shoes, start, standing != 0)
    for number in range(len(shoes)):
        for draw in range(len(moves)):
            value += standing[number, draw] * paid[number, draw]
    return value
