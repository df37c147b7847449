"""Run a rack of shoes through the machine in lockstep, one card from each shoe in turn.

Two things make this fast. First, each look-up within a shoe depends on the one before, but the
processor can overlap the look-ups of different shoes. Second, no branch asks whether a round has
ended, so none is mispredicted: each step overwrites the log's entry for the round in play, and the
mark that stays there is the one that ended the round. Forks and replays are dealt with afterwards,
once every lane has its card.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import OUTCOMES, House, count_column, int64
from croupier_server.analysis.simulation.ledger import Ledger
from croupier_server.analysis.simulation.machine import (
    FIRST_FORK,
    LONGEST_SKIP,
    PARKED,
    REPLAY,
    START,
    Machine,
)
from croupier_server.analysis.simulation.marks import (
    ONE_CARD,
    gone_in,
    mark_of,
    rounds_in,
    running_in,
    state_in,
)
from croupier_server.analysis.simulation.one_round import play_round, running_count
from croupier_server.analysis.simulation.shoes import (
    LANES,
    Rack,
    card_at,
    four_lanes,
    shuffle_further,
)

CARDS_IN_MOST_ROUNDS = 6
"""Four in five of a lone player's rounds take no more."""

_trailing_zeros: Any = numbers.trailing_zeros
"""One machine instruction. The name is private to Numba: if it goes, this import fails."""


@inlined
def _depth(house: House) -> Any:
    """How many cards the lanes play in lockstep.

    They go to the cut card, or far enough to finish most first rounds if that is further. They stop
    short of the last card, where a round may need a new shoe.
    """
    return min(max(house.cut_card, CARDS_IN_MOST_ROUNDS), house.shoe_size - 1)


@inlined
def _step(machine: Machine, mark: int, card: int) -> Any:
    return mark + ONE_CARD + machine.steps[state_in(mark), card]


@inlined
def _past_forks(house: House, machine: Machine, mark: int) -> int:
    """Follow any forks by the count, and return the mark in the state that they lead to."""
    unseen = house.shoe_size - gone_in(mark) + house.has_hole_card
    state = mark & 0xFFFF
    while state >= FIRST_FORK:
        column, hidden_tag, at_or_above, below = machine.forks[state - FIRST_FORK]
        reached = count_column(house, running_in(mark) - hidden_tag, unseen) >= column
        state = at_or_above if reached else below
    return mark_of(state, rounds_in(mark) + (state < OUTCOMES), running_in(mark), gone_in(mark))


@kernel
def _replayed(house: House, rack: Rack, ledger: Ledger, lane: int, mark: int) -> int:
    """Play the lane's round from its first card by `one_round`, and log it.

    Returns a mark that passes over the rest of the round's cards, to stay in step with the other
    lanes. A round that goes too deep for that parks the lane, and is played again later.
    """
    rounds, gone = rounds_in(mark), gone_in(mark)
    start, running = gone_in(ledger.log[rounds, lane]), running_in(ledger.log[rounds, lane])
    outcome, end = play_round(house, rack, lane, start, running, int64(1))
    if end > min(_depth(house), gone + LONGEST_SKIP):
        return mark_of(PARKED, rounds, 0, 0)
    running = running_count(house, rack, lane, start, end, running)
    ledger.log[rounds + 1, lane] = mark_of(outcome, rounds + 1, running, end)
    return mark_of(START + end - gone, rounds + 1, running_in(mark), gone)


@inlined
def _deal_to_lanes(machine: Machine, rack: Rack, ledger: Ledger, position: int) -> None:
    """Give every lane its card at this position."""
    for first in range(0, LANES, 4):
        before, cards = four_lanes(ledger.marks, first), four_lanes(rack.cards[position], first)
        after = (
            _step(machine, before[0], cards[0]),
            _step(machine, before[1], cards[1]),
            _step(machine, before[2], cards[2]),
            _step(machine, before[3], cards[3]),
        )
        for offset in range(4):
            lane = first + offset
            ledger.marks[lane] = ledger.log[rounds_in(before[offset]) + 1, lane] = after[offset]


@inlined
def _undecided_lanes(ledger: Ledger) -> Any:
    """A bit for each lane that has come to a fork or a replay."""
    lanes = np.uint64(0)
    for lane in range(LANES):
        lanes |= np.uint64(state_in(ledger.marks[lane]) >= REPLAY) << np.uint64(lane)
    return lanes


@kernel
def walk(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Log the rounds of every shoe that end within `_depth`."""
    for lane in range(LANES):
        ledger.marks[lane] = ledger.log[0, lane] = mark_of(START, 0, house.initial_count, 0)
    for position in range(_depth(house)):
        _deal_to_lanes(machine, rack, ledger, position)
        undecided = _undecided_lanes(ledger)
        while undecided:
            lane = int64(_trailing_zeros(undecided))
            undecided &= undecided - np.uint64(1)  # clears that lane's bit
            before = ledger.marks[lane]
            mark = ledger.log[rounds_in(before) + 1, lane] = _past_forks(house, machine, before)
            if state_in(mark) == REPLAY:
                mark = _replayed(house, rack, ledger, lane, mark)
            ledger.marks[lane] = mark


@inlined
def _end_of_round(house: House, machine: Machine, rack: Rack, lane: int, mark: int) -> int:
    """Step one lane alone until its round ends, or until the machine can take it no further."""
    while PARKED < state_in(mark) < REPLAY and gone_in(mark) < house.shoe_size - 1:
        mark = _step(machine, mark, card_at(rack, lane, gone_in(mark)))
        if state_in(mark) >= FIRST_FORK:
            mark = _past_forks(house, machine, mark)
    return mark


@inlined
def finish_round(
    house: House, machine: Machine, rack: Rack, lane: int, mark: int
) -> tuple[int, int]:
    """Finish the round that `walk` left in play, shuffling as many more cards as it needs.

    Returns the mark reached, and how many of the lane's cards are now shuffled.
    """
    shuffled = rack.shuffled
    while True:
        reached = _end_of_round(house, machine, rack, lane, mark)
        if state_in(reached) >= OUTCOMES or gone_in(reached) <= shuffled:
            return reached, shuffled
        shuffle_further(rack, lane, shuffled, gone_in(reached), house.shoe_size)
        shuffled = gone_in(reached)
