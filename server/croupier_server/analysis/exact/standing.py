"""What standing pays back, for many hands at once. Nearly all of the engine's time goes here.

A hand's payback is its stake plus its winnings: 2 for a win, 1 for a push, and 0 for a loss, a
bust or a dealer natural. It is 2 less the dealer's threat, which is a sum over the hands that the
dealer draws to of the chance of holding one, times what the next card takes on average.

Hands of one total share that sum's terms and differ only in the cards left. So each takes a lane,
and every term is worked out for all lanes in one loop, which the compiler vectorises. The terms
count ways to draw, and are divided by the size of the shoe once, at the end.

A payback is NaN where the dealer could run out of cards.
"""

from typing import Any

import numpy as np

from croupier_server.analysis.exact.dealer_tables import UpCard
from croupier_server.analysis.exact.draws import COPIES, RANKS, SIZE, Flags, Floats, Start, total_of
from croupier_server.analysis.jit import inlined, kernel

LANES = 128
"""Enough to repay the start of each loop, and few enough that the rows in use stay in cache."""
_ROWS = 22
"""More than a dealer has sizes of hand, or threats against one total."""


@inlined
def in_play(dealer: UpCard, shoe: Floats, draw: int, cards_left: float) -> float:
    """The chance that the hand is played, which it is not if a peek finds a natural."""
    if not dealer.peeked or dealer.natural_rank < 0:
        return 1.0
    naturals: float = shoe[dealer.natural_rank] - COPIES[draw, dealer.natural_rank]
    return 1 - naturals / cards_left


@kernel
def paybacks(dealer: UpCard, shoes: Floats, start: Start, wanted: Flags) -> Floats:
    """By shoe and draw: the payback of standing once the draw has left the shoe, if wanted."""
    result = np.zeros(wanted.shape)
    queues, lengths = _queue_by_target(dealer, start, wanted)
    left = np.empty((RANKS + 1, LANES))
    scratch = np.empty((3, _ROWS, LANES))
    threat = np.empty(LANES)
    sizes = np.empty(len(shoes))
    for shoe in range(len(shoes)):
        sizes[shoe] = shoes[shoe].sum()
    for number, target in enumerate(dealer.targets):
        on_21 = number == dealer.target_by_total[21]
        for first in range(0, lengths[number], LANES):
            queue = queues[number, first : min(first + LANES, lengths[number])]
            for lane in range(len(queue)):
                shoe, draw = queue[lane, 0], queue[lane, 1]
                for rank in range(RANKS):
                    left[rank, lane] = shoes[shoe, rank] - COPIES[draw, rank]
                left[RANKS, lane] = sizes[shoe] - SIZE[draw]

            if on_21 and dealer.twenty_one_wins:
                for lane in range(len(queue)):
                    threat[lane] = 0.0 if left[RANKS, lane] > 0 else np.nan
            else:
                _sum_threats(dealer, target, left, len(queue), scratch, threat)
            if on_21 and dealer.natural_rank >= 0:
                # So far a natural has passed for a tie at 21, or not been counted at all.
                units = 2 if dealer.twenty_one_wins else 1
                for lane in range(len(queue)):
                    threat[lane] += units * left[dealer.natural_rank, lane] / left[RANKS, lane]

            for lane in range(len(queue)):
                result[queue[lane, 0], queue[lane, 1]] = 2 - threat[lane]
    return result


@inlined
def _queue_by_target(dealer: UpCard, start: Start, wanted: Flags) -> tuple[Any, Any]:
    """For each target, the shoe and draw of its wanted hands, and how many those are."""
    shoes, draws = wanted.shape
    queues = np.empty((len(dealer.targets), wanted.size, 2), np.uint16)
    lengths = np.zeros(len(dealer.targets), np.int64)
    for draw in range(draws):
        target = dealer.target_by_total[total_of(start, draw)]
        for shoe in range(shoes):
            if wanted[shoe, draw]:
                queues[target, lengths[target], 0] = shoe
                queues[target, lengths[target], 1] = draw
                lengths[target] += 1
    return queues, lengths


@inlined
def _sum_threats(
    dealer: UpCard, target: Any, left: Floats, lanes: int, scratch: Floats, threat: Floats
) -> None:
    """Fill `threat` by lane. `left` holds each rank's count by lane, and then their sum."""
    next_card, ways, by_size = scratch[0], scratch[1], scratch[2]
    threats = dealer.threats[target.first_threat : target.end_threat]
    steps = dealer.steps[target.first_step : target.end_step]

    for row in range(len(threats)):
        for lane in range(lanes):
            next_card[row, lane] = 0.0
        for rank in range(RANKS):
            units = threats[row, rank]
            if units:
                for lane in range(lanes):
                    next_card[row, lane] += units * left[rank, lane]

    for lane in range(lanes):
        ways[0, lane] = 1.0
        by_size[0, lane] = next_card[0, lane]
    for size in range(1, target.longest + 1):
        for lane in range(lanes):
            by_size[size, lane] = 0.0
    for step in steps:
        size, rank, row = step["size"], step["rank"], step["threat"]
        copies, orders, spent = step["copies"], step["orders"], step["spent"]
        for lane in range(lanes):
            longer = ways[size - 1, lane] * (left[rank, lane] - copies)
            ways[size, lane] = longer
            by_size[size, lane] += orders * longer * (next_card[row, lane] - spent)

    # Horner's rule brings the sizes over one denominator: all ways to draw the longest hand.
    for lane in range(lanes):
        threat[lane] = 0.0
    for size in range(target.longest + 1):
        for lane in range(lanes):
            choices = max(left[RANKS, lane] - size, 1.0)
            threat[lane] = threat[lane] * choices + by_size[size, lane]
            ways[0, lane] *= choices
    for lane in range(lanes):
        threat[lane] /= ways[0, lane]
    for lane in range(lanes):
        if left[RANKS, lane] <= target.longest and _runs_out(steps, left[:, lane], ways[:, lane]):
            threat[lane] = np.nan


@kernel
def _runs_out(steps: Any, left: Floats, ways: Floats) -> bool:
    """Whether the dealer could take every card left and need another."""
    ways[0] = 1.0
    for step in steps:
        size = step["size"]
        ways[size] = ways[size - 1] * (left[step["rank"]] - step["copies"])
        if size == left[RANKS] and ways[size] * step["orders"] > 0:
            return True
    return bool(left[RANKS] == 0)
