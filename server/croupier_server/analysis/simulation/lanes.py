"""Take a rack of shoes through the machine in step, a card of each in turn.

Two things make this fast. Within one shoe every look-up must wait for the last, but the processor
overlaps those of different shoes. And it never has to guess whether a round has ended: each step
writes its mark over the log's entry for the round in play, so the mark that stays there is the one
that ended the round.
"""

from typing import Any

from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import OUTCOMES, House, count_column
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
from croupier_server.analysis.simulation.shoes import LANES, Rack, card_at, shuffle_further

CARDS_IN_MOST_ROUNDS = 6
"""Four in five of a lone player's rounds take no more."""


@inlined
def _depth(house: House) -> Any:
    """How far the lanes go in step: to the cut card, or through most first rounds if that is
    further. They stop short of the last card, where a round may need a new shoe."""
    return min(max(house.cut_card, CARDS_IN_MOST_ROUNDS), house.shoe_size - 1)


@inlined
def _step(machine: Machine, mark: int, card: int) -> Any:
    return mark + ONE_CARD + machine.steps[state_in(mark), card]


@inlined
def _past_forks(house: House, machine: Machine, mark: int) -> int:
    """The mark, in the state that the count leads to."""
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
    outcome, end = play_round(house, rack, lane, start, running, 1)
    if end > min(_depth(house), gone + LONGEST_SKIP):
        return mark_of(PARKED, rounds, 0, 0)
    running = running_count(house, rack, lane, start, end, running)
    ledger.log[rounds + 1, lane] = mark_of(outcome, rounds + 1, running, end)
    return mark_of(START + end - gone, rounds + 1, running_in(mark), gone)


@kernel
def walk(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Log the rounds of every shoe that end within `_depth`."""
    for lane in range(LANES):
        ledger.marks[lane] = ledger.log[0, lane] = mark_of(START, 0, house.initial_count, 0)
    for position in range(_depth(house)):
        for lane in range(LANES):
            before = ledger.marks[lane]
            mark = _step(machine, before, rack.cards[position, lane])
            ledger.log[rounds_in(before) + 1, lane] = mark
            if state_in(mark) >= REPLAY:
                mark = ledger.log[rounds_in(before) + 1, lane] = _past_forks(house, machine, mark)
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
