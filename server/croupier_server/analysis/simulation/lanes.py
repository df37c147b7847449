"""Play a rack of shoes in step, a card of each in turn.

Within one shoe every look-up waits for the last, but those of different shoes overlap. The end of
a round is no branch either: each step writes its mark over the log's entry for the round, so the
one that stays there is the ending. Plain code then plays each shoe's last round, which crosses
the cut card.

Shoes are entered in the ledger whole and in order, so stopping at a number of rounds cuts short
just one of them, as it would for a player who played them one after another.
"""

from typing import Any, TypeAlias

import numpy as np

from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import COUNTS, OUTCOMES, House, count_column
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
    LARGEST_SHOE,
    Rack,
    bring_next_shoe,
    drop_discards,
    shuffle_further,
    shuffle_rack,
)
from croupier_server.domain.strategy.counting import CARDS_IN_DECK

_PAST_THE_CUT = 6
"""Cards shuffled beyond the cut card at first: most last rounds need no more."""
_MOST_ROUNDS = LARGEST_SHOE // 3
_LATEST = 4096

Ledger: TypeAlias = Any
_LEDGER = np.dtype(
    [
        ("wanted", np.int64),
        ("played", np.int64),
        ("tally", np.int64, (COUNTS, OUTCOMES)),
        ("latest", np.uint8, _LATEST),  # a ring of outcomes, for following play round by round
        ("marks", np.int64, LANES),  # where each shoe of the rack stands
        ("log", np.int64, (_MOST_ROUNDS + 2, LANES)),  # and where it stood after so many rounds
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
    ledger.latest[ledger.played & (_LATEST - 1)] = outcome
    ledger.played += 1


@inlined
def _past_forks(house: House, machine: Machine, mark: int) -> int:
    """The state that the count leads to. Comparing products spares dividing for the true count."""
    unseen = house.shoe_size - gone_in(mark) + house.has_hole_card
    divisor = unseen if house.balanced else CARDS_IN_DECK
    state = mark & 0xFFFF
    while state >= FIRST_FORK:
        threshold, hidden_tag, at_or_above, below = machine.forks[state - FIRST_FORK]
        reached = (running_in(mark) - hidden_tag) * CARDS_IN_DECK >= threshold * divisor
        state = at_or_above if reached else below
    return state


@kernel
def _replayed(house: House, rack: Rack, ledger: Ledger, lane: int, mark: int) -> int:
    """Log a lane's round by plain code. Returns a mark that passes over the rest of its cards."""
    rounds, gone = rounds_in(mark), gone_in(mark)
    start, running = gone_in(ledger.log[rounds, lane]), running_in(ledger.log[rounds, lane])
    outcome, end = play_round(house, rack, lane, start, running)
    if end > min(_depth(house), gone + LONGEST_SKIP):
        return mark_of(PARKED, rounds, 0, 0)
    running = running_count(house, rack, lane, start, end, running)
    ledger.log[rounds + 1, lane] = mark_of(outcome, rounds + 1, running, end)
    return mark_of(START + end - gone, rounds + 1, running_in(mark), gone)


@inlined
def _depth(house: House) -> Any:
    """How far the machine goes: to the cut card, but leaving a card for the count to divide by."""
    return min(house.cut_card, house.shoe_size - 1)


@inlined
def _decided(
    house: House, machine: Machine, rack: Rack, ledger: Ledger, lane: int, mark: int
) -> int:
    """The mark once a fork or a replay has been dealt with."""
    state, rounds = _past_forks(house, machine, mark), rounds_in(mark)
    if state == REPLAY:
        return _replayed(house, rack, ledger, lane, mark)
    mark = mark_of(state, rounds + (state < OUTCOMES), running_in(mark), gone_in(mark))
    ledger.log[rounds + 1, lane] = mark
    return mark


@kernel
def _walk(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Log the rounds of every shoe that end by its cut card."""
    for lane in range(LANES):
        ledger.marks[lane] = ledger.log[0, lane] = mark_of(START, 0, house.initial_count, 0)
    for position in range(_depth(house)):
        for lane in range(LANES):
            before = ledger.marks[lane]
            mark = before + ONE_CARD + machine.steps[state_in(before), rack.cards[position, lane]]
            ledger.log[rounds_in(before) + 1, lane] = mark
            if state_in(mark) >= REPLAY:
                mark = _decided(house, machine, rack, ledger, lane, mark)
            ledger.marks[lane] = mark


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
        rounds = min(rounds_in(ledger.marks[lane]), ledger.wanted - ledger.played)
        before = ledger.log[0, lane]
        for ended in range(1, rounds + 1):
            mark = ledger.log[ended, lane]
            _enter(ledger, house, gone_in(before), running_in(before), state_in(mark))
            before = mark
        _finish_shoe(house, rack, ledger, lane, gone_in(before), running_in(before))


@kernel
def play_racks(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Shuffle and play until the ledger is full."""
    while ledger.played < ledger.wanted:
        shuffle_rack(rack, house.shoe_size, min(house.cut_card + _PAST_THE_CUT, house.shoe_size))
        play_rack(house, machine, rack, ledger)
