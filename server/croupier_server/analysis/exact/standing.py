"""What standing pays back, for many hands at once. Nearly all of the engine's time goes here.

The payback is the best that the hand could get, less the dealer's threat. The threat is a sum over
the hands that the dealer draws to: the chance of holding one, times what the next card takes on
average. The package's docstring works one such sum through.

Hands with the same showdown have the same terms in that sum, and differ only in the cards left in
the shoe. So each hand takes a lane, and each term is worked out for all lanes in one short loop,
which the compiler turns into vector instructions.
"""

from typing import Any

import numpy as np

from croupier_server.analysis.exact.dealer_tables import UpCard
from croupier_server.analysis.exact.draws import BY_CARD, COPIES, SIZE, Flags, Floats
from croupier_server.analysis.exact.rule_tables import Start
from croupier_server.analysis.jit import inlined, kernel
from croupier_server.domain.blackjack.totals import ACE

LANES = 128
"""Enough to repay the start of each loop, and few enough that the rows in use stay in cache."""
_ROWS = 22
"""More than a dealer has sizes of hand, or one showdown has rows of threats."""
_ALL = 0
"""No card is worth 0, so that row of `left` holds the number of all the cards left."""


@kernel
def paybacks(dealer: UpCard, shoes: Floats, start: Start, wanted: Flags) -> Floats:
    """For each `wanted[shoe, draw]`, the payback of standing once the draw has left that shoe.

    A dealer natural pays back nothing here: any refund is for the caller to add.
    """
    result = np.zeros(wanted.shape)
    queues, lengths = _queue_by_showdown(dealer, start, wanted)
    left = np.zeros((BY_CARD, LANES))  # by card and lane: what that lane's dealer can draw
    scratch = np.empty((3, _ROWS, LANES))
    threat = np.empty(LANES)
    sizes = np.empty(len(shoes))
    for shoe in range(len(shoes)):
        sizes[shoe] = shoes[shoe].sum()
    for number, place in enumerate(dealer.showdowns):
        for first in range(0, lengths[number], LANES):
            queue = queues[number, first : min(first + LANES, lengths[number])]
            for lane in range(len(queue)):
                shoe, draw = queue[lane, 0], queue[lane, 1]
                for card in range(ACE, BY_CARD):
                    left[card, lane] = shoes[shoe, card] - COPIES[draw, card]
                left[_ALL, lane] = sizes[shoe] - SIZE[draw]

            _sum_threats(dealer, place, left, len(queue), scratch, threat)
            if dealer.natural_card and place.payback_on_21:
                # The sum took a natural for any other 21, so it must also take what that is paid.
                for lane in range(len(queue)):
                    natural = left[dealer.natural_card, lane] / left[_ALL, lane]
                    threat[lane] += natural * place.payback_on_21

            for lane in range(len(queue)):
                result[queue[lane, 0], queue[lane, 1]] = place.best_payback - threat[lane]
    return result


@inlined
def _queue_by_showdown(dealer: UpCard, start: Start, wanted: Flags) -> tuple[Any, Any]:
    """For each showdown, the shoe and draw of its wanted hands, and how many those are."""
    queues = np.empty((len(dealer.showdowns), wanted.size, 2), np.uint16)
    lengths = np.zeros(len(dealer.showdowns), np.int64)
    facts, holdings = start.facts, start.holdings
    for shoe in range(wanted.shape[0]):
        for draw in range(wanted.shape[1]):
            if wanted[shoe, draw]:
                showdown = facts[holdings[draw]].showdown
                queues[showdown, lengths[showdown], 0] = shoe
                queues[showdown, lengths[showdown], 1] = draw
                lengths[showdown] += 1
    return queues, lengths


@inlined
def _sum_threats(
    dealer: UpCard, place: Any, left: Floats, hands: int, scratch: Floats, threat: Floats
) -> None:
    """Fill in each lane's `threat`.

    Division is slow, so the terms count ways to draw cards, and become chances only at the end.
    """
    lanes = (hands + 3) // 4 * 4  # spare lanes do no harm, and whole vectors of four are faster
    next_card, ways, by_size = scratch[0], scratch[1], scratch[2]
    threats = dealer.threats[place.first_row : place.end_row]
    steps = dealer.steps[place.first_step : place.end_step]

    # For each row of threats, add up what every card that is left would take if it came next.
    for row in range(len(threats)):
        for lane in range(lanes):
            next_card[row, lane] = 0.0
        for card in range(ACE, BY_CARD):
            taken = threats[row, card]
            if taken:
                for lane in range(lanes):
                    next_card[row, lane] += taken * left[card, lane]

    # Walk the dealer's hands. `ways[size]` counts the ways to draw the latest hand of that size in
    # one order. Hands of one size are out of the same number of ways, so `by_size` adds them up.
    for lane in range(lanes):
        ways[0, lane] = 1.0
        by_size[0, lane] = next_card[0, lane]
    for size in range(1, place.longest + 1):
        for lane in range(lanes):
            by_size[size, lane] = 0.0
    for step in steps:
        size, card, row = step["size"], step["card"], step["row"]
        copies, orders, spent = step["copies"], step["orders"], step["spent"]
        for lane in range(lanes):
            longer = ways[size - 1, lane] * (left[card, lane] - copies)
            ways[size, lane] = longer
            by_size[size, lane] += orders * longer * (next_card[row, lane] - spent)

    # With n cards left, the threat is by_size[0] / n + by_size[1] / (n * (n - 1)) + ... Bring those
    # over one denominator, which builds up in `ways[0]`, and divide once.
    for lane in range(lanes):
        threat[lane] = 0.0
    for size in range(place.longest + 1):
        for lane in range(lanes):
            choices = max(left[_ALL, lane] - size, 1.0)
            threat[lane] = threat[lane] * choices + by_size[size, lane]
            ways[0, lane] *= choices
    for lane in range(lanes):
        threat[lane] /= ways[0, lane]
    for lane in range(hands):
        if left[_ALL, lane] <= place.longest and _runs_out(steps, left[:, lane], ways[:, lane]):
            threat[lane] = np.nan


@kernel
def _runs_out(steps: Any, left: Floats, ways: Floats) -> bool:
    """Whether the dealer could take every card left and need another."""
    ways[0] = 1.0
    for step in steps:
        size = step["size"]
        ways[size] = ways[size - 1] * (left[step["card"]] - step["copies"])
        if size == left[_ALL] and ways[size] * step["orders"] > 0:
            return True
    return bool(left[_ALL] == 0)
