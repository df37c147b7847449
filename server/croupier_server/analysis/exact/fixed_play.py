"""The value of playing by a strategy that is already chosen.

Each hand that is dealt has a weight, such as its chance. One pass from the lowest draw up passes
that weight on to the hands that its move leads to, until it busts or stands. The dealer is then
played out only against the hands that stand, which are far fewer than best play must consider.
"""

import numpy as np

from croupier_server.analysis.exact.dealer_tables import UpCard
from croupier_server.analysis.exact.draws import (
    COPIES,
    SIZE,
    WITH_CARD,
    Floats,
    Numbers,
    highest_safe_card,
)
from croupier_server.analysis.exact.moves import HIT, STAND, SURRENDER, UNKNOWN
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


@kernel
def follow(dealer: UpCard, shoes: Floats, start: Start, moves: Numbers, dealt: Floats) -> float:
    """The sum of the hands' values, each weighted by `dealt[shoe, draw]` and played by `moves`."""
    playing = dealt.copy()  # the weight that reaches each hand
    standing = np.zeros(dealt.shape)  # the weight that stands on it, times the bets at stake
    value = 0.0  # stakes and refunds, until the paybacks are added at the end
    for number, shoe in enumerate(shoes):
        cards = shoe.sum()
        for draw, move in enumerate(moves):
            weight = playing[number, draw]
            if weight == 0 and dealt[number, draw] == 0:
                continue
            left = cards - SIZE[draw]
            natural = natural_chance(dealer, shoe, draw, left)
            stake = single_stake(start, natural)
            if dealt[number, draw]:
                value -= dealt[number, draw] * stake
            if move == STAND:
                standing[number, draw] += weight
                if natural:
                    value += weight * natural * start.facts[start.holdings[draw]].refund
            elif move == SURRENDER:
                facts = start.facts[start.holdings[draw]]
                value += weight * (stake + surrender_value(facts, natural))
            elif move == UNKNOWN or left <= 1:  # the last card is kept for the dealer
                return np.nan
            elif move == HIT:
                for card in range(ACE, highest_safe_card(start.points, draw) + 1):
                    copies = shoe[card] - COPIES[draw, card]
                    playing[number, WITH_CARD[draw, card]] += weight / left * copies
            else:
                value -= weight * (doubled_stake(start, natural) - stake)
                for card in range(ACE, highest_safe_card(start.points, draw) + 1):
                    longer = WITH_CARD[draw, card]
                    share = weight / left * (shoe[card] - COPIES[draw, card])
                    standing[number, longer] += 2 * share
                    refund = start.facts[start.holdings[longer]].doubled_refund
                    value += share * natural_chance(dealer, shoe, longer, left - 1) * refund

    paid = paybacks(dealer, shoes, start, standing != 0)
    for number in range(len(shoes)):
        for draw in range(len(moves)):
            if standing[number, draw]:
                value += standing[number, draw] * paid[number, draw]
    return value
