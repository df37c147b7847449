"""Play a rack of shoes in step, a card of each in turn.

Within one shoe every look-up waits for the last, but those of different shoes overlap. The end of
a round is no branch either: each step writes the lane's next log entry, and only an ending moves on
to the one after. Plain code then plays each shoe's last round, which crosses the cut card.

Shoes are entered in the ledger whole and in order, so stopping at a number of rounds cuts short
just one of them, as it would for a player who played them one after another.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import (
    COUNTS,
    OUTCOMES,
    ZERO_COUNT,
    House,
    count_column,
)
from croupier_server.analysis.simulation.machine import (
    FIRST_FORK,
    LONGEST_SKIP,
    PARKED,
    REPLAY,
    START,
    Machine,
)
from croupier_server.analysis.simulation.one_round import play_round, running_count
from croupier_server.analysis.simulation.shoes import (
    LANES,
    LARGEST_SHOE,
    Rack,
    bring_next_shoe,
    drop_discards,
    shuffle_further,
    shuffle_rack,
)

_PAST_THE_CUT = 6
"""Cards shuffled beyond the cut card at first: most last rounds need no more."""
_MOST_ROUNDS = LARGEST_SHOE // 3

Ledger: TypeAlias = Any
_LEDGER = np.dtype(
    [
        ("wanted", np.int64),
        ("played", np.int64),
        ("tally", np.int64, (COUNTS, OUTCOMES)),
        ("latest", np.uint8, 4096),  # a ring of outcomes, for following play round by round
        # The rack in play, by lane. A log's entry 0 stands for the top of the shoe.
        ("state", np.uint16, LANES),
        ("running", np.int16, LANES),
        ("rounds", np.uint16, LANES),
        ("log_outcome", np.uint16, (_MOST_ROUNDS + 2, LANES)),
        ("log_end", np.uint16, (_MOST_ROUNDS + 2, LANES)),
        ("log_running", np.int16, (_MOST_ROUNDS + 2, LANES)),
    ],
    align=True,
)


def build_ledger(rounds: int) -> Ledger:
    ledger: Ledger = np.zeros(1, _LEDGER)[0]
    ledger["wanted"] = rounds
    return ledger


@inlined
def _enter(ledger: Ledger, house: House, start: int, running: int, outcome: int) -> None:
    ledger.tally[count_column(house, running, house.shoe_size - start), outcome] += 1
    ledger.latest[ledger.played & 4095] = outcome
    ledger.played += 1


@kernel
def _replay(house: House, rack: Rack, ledger: Ledger, lane: int, gone: int, depth: int) -> int:
    """Log a lane's round by plain code. Returns the state that passes over the rest of it."""
    rounds = ledger.rounds[lane]
    start, running = (
        np.int64(ledger.log_end[rounds, lane]),
        np.int64(ledger.log_running[rounds, lane]),
    )
    outcome, end = play_round(house, rack, lane, start, running)
    if end > min(depth, gone + LONGEST_SKIP):
        return PARKED
    ledger.log_outcome[rounds + 1, lane] = outcome
    ledger.log_end[rounds + 1, lane] = end
    ledger.log_running[rounds + 1, lane] = running_count(house, rack, lane, start, end, running)
    ledger.rounds[lane] += 1
    return START + end - gone


@kernel
def _walk(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Log the rounds of every shoe that end by its cut card."""
    steps, forks = machine
    depth = min(house.cut_card, house.shoe_size)
    for lane in range(LANES):
        ledger.state[lane], ledger.rounds[lane] = START, 0
        ledger.running[lane] = ledger.log_running[0, lane] = house.initial_count
    for position in range(depth):
        for lane in range(LANES):
            card = rack.cards[position, lane]
            state = np.uint64(steps[ledger.state[lane], card])
            running = ledger.running[lane] + house.tags[card]
            if state >= REPLAY:
                unseen = house.shoe_size - position - 1 + house.has_hole_card
                while state >= FIRST_FORK:
                    fork = state - np.uint64(FIRST_FORK)
                    count = count_column(house, running - forks[fork, 1], unseen) - ZERO_COUNT
                    state = np.uint64(forks[fork, 2 if count >= forks[fork, 0] else 3])
                if state == REPLAY:
                    state = np.uint64(_replay(house, rack, ledger, lane, position + 1, depth))
            rounds = ledger.rounds[lane]
            ledger.log_outcome[rounds + 1, lane] = state
            ledger.log_end[rounds + 1, lane] = position + 1
            ledger.log_running[rounds + 1, lane] = running
            ledger.rounds[lane] = rounds + (state < OUTCOMES)
            ledger.state[lane], ledger.running[lane] = state, running


@kernel
def _finish_shoe(
    house: House, rack: Rack, ledger: Ledger, lane: int, start: int, running: int
) -> None:
    """Play by plain code until a round ends with the cut card out, through any new shoes.

    A round that reads past the shuffled cards is played again once there are more. That biases
    nothing: whether it gets that far depends only on the cards before.
    """
    size, shuffled = house.shoe_size, rack.shuffled
    while ledger.played < ledger.wanted and (start < house.cut_card or start == 0):
        outcome, end = play_round(house, rack, lane, start, running)
        if end <= shuffled:
            _enter(ledger, house, start, running, outcome)
            running = running_count(house, rack, lane, start, end, running)
            if end > size:
                drop_discards(rack, lane, start, size)
                end, shuffled = end - start, size
            start = end
        elif shuffled < size:
            shuffle_further(rack, lane, shuffled, min(end, size), size)
            shuffled = min(end, size)
        else:
            bring_next_shoe(rack, lane, start, size)
            shuffled = size + start


@kernel
def play_rack(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Play the rack's shoes as they lie, stopping early if the ledger fills."""
    _walk(house, machine, rack, ledger)
    for lane in range(LANES):
        rounds = min(ledger.rounds[lane], ledger.wanted - ledger.played)
        for at in range(rounds):
            start, running = ledger.log_end[at, lane], ledger.log_running[at, lane]
            _enter(ledger, house, start, running, ledger.log_outcome[at + 1, lane])
        start, running = ledger.log_end[rounds, lane], ledger.log_running[rounds, lane]
        _finish_shoe(house, rack, ledger, lane, np.int64(start), np.int64(running))


@kernel
def play_racks(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Shuffle and play until the ledger is full."""
    while ledger.played < ledger.wanted:
        shuffle_rack(rack, house.shoe_size, min(house.cut_card + _PAST_THE_CUT, house.shoe_size))
        play_rack(house, machine, rack, ledger)
