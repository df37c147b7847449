"""The main loop: shuffle a rack, play its shoes, and enter their rounds in the ledger.

A lone player's shoes go through the machine, and `one_round` plays whatever that leaves. At a
shared table, or for a player who soon leaves most shoes, `one_round` plays every round. The two
ways read the same cards and random bits, so the choice changes no result.

Only the top of each shoe is shuffled. A round that reads past that part is played again once the
shuffle has gone as far as it read. That biases nothing, since whether a round gets that far
depends only on the cards before.

Shoes are entered whole and in order, so stopping at a number of rounds cuts short just one of
them, as it would for a player who played them one after another.
"""

from typing import Any

from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import PUSH, House, count_column, int64
from croupier_server.analysis.simulation.lanes import CARDS_IN_MOST_ROUNDS, finish_round, walk
from croupier_server.analysis.simulation.ledger import WATCHED, Ledger, deals_again, enter
from croupier_server.analysis.simulation.machine import START, Machine
from croupier_server.analysis.simulation.marks import (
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
    bring_next_shoe,
    drop_discards,
    shuffle_further,
    shuffle_rack,
)

_CARDS_FOR_A_SEAT = 3
_STEPS_FOR_A_ROUND = 30
"""The machine steps through about this many cards in the time that `one_round` plays a round."""


@kernel
def _play_out_shoe(
    house: House, rack: Rack, ledger: Ledger, lane: int, mark: int, shuffled: int, entered: int
) -> None:
    """Play a lane's rounds one by one from the mark, through any shoe that comes in mid-round."""
    size, start, running = house.shoe_size, gone_in(mark), running_in(mark)
    while ledger.played < ledger.wanted:
        column = count_column(house, running, size - start)
        entered |= house.enters[column]
        if not deals_again(house, ledger, start, column, entered):
            return
        outcome, end = play_round(house, rack, lane, start, running, int64(house.spots[column]))
        if end <= shuffled:
            enter(ledger, column if entered else WATCHED, outcome)
            running = running_count(house, rack, lane, start, end, running)
            if end > size:
                drop_discards(rack, lane, start, size)
                end, shuffled, entered = end - start, size, 0
            start = end
        elif shuffled < size:
            shuffle_further(rack, lane, shuffled, min(end, size), size)
            shuffled = min(end, size)
        elif shuffled < size + start:
            bring_next_shoe(rack, lane, start, size)
            shuffled = size + start
        else:  # every card is on the table, so the round is void and the shoe is spent
            enter(ledger, column if entered else WATCHED, PUSH)
            drop_discards(rack, lane, start, size)
            return


@inlined
def _enter_walked_shoe(
    house: House, machine: Machine, rack: Rack, ledger: Ledger, lane: int
) -> None:
    """Enter the rounds that `walk` logged for a lane, and play the shoe's last."""
    logged, room = rounds_in(ledger.marks[lane]), ledger.wanted - ledger.played
    # The counts are worked out first, so that no entry has to wait for a division.
    dealt = 0  # how many rounds this shoe deals, of those logged and the one after
    entered = int64(0)
    while dealt <= logged and dealt < room:
        before = ledger.log[dealt, lane]
        column = count_column(house, running_in(before), house.shoe_size - gone_in(before))
        entered |= house.enters[column]
        if not deals_again(house, ledger, gone_in(before), column, entered):
            break
        ledger.columns[dealt] = column if entered else WATCHED
        dealt += 1
    for number in range(min(dealt, logged)):
        enter(ledger, ledger.columns[number], state_in(ledger.log[number + 1, lane]))
    if dealt <= logged:
        return

    last, shuffled = finish_round(house, machine, rack, lane, ledger.marks[lane])
    if rounds_in(last) > logged:
        enter(ledger, ledger.columns[logged], state_in(last))
    else:
        _play_out_shoe(house, rack, ledger, lane, before, shuffled, entered)


@inlined
def _leaves_early(house: House, ledger: Ledger) -> Any:
    """Whether shoes have so far been left so soon that walking them to the cut card is a waste."""
    return ledger.played * _STEPS_FOR_A_ROUND < ledger.departures * house.cut_card


@kernel
def play_rack(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Play the rack's shoes as they lie, stopping early if the ledger fills."""
    if house.most_seats == 1 and not _leaves_early(house, ledger):
        walk(house, machine, rack, ledger)
        for lane in range(LANES):
            _enter_walked_shoe(house, machine, rack, ledger, lane)
    else:
        top = mark_of(START, 0, house.initial_count, 0)
        for lane in range(LANES):
            _play_out_shoe(house, rack, ledger, lane, top, rack.shuffled, int64(0))


@kernel
def play_racks(house: House, machine: Machine, rack: Rack, ledger: Ledger) -> None:
    """Shuffle and play until the ledger is full."""
    last_round = CARDS_IN_MOST_ROUNDS + _CARDS_FOR_A_SEAT * (house.most_seats - 1)
    while ledger.played < ledger.wanted:
        shuffle_rack(rack, house.shoe_size, min(house.cut_card + last_round, house.shoe_size))
        play_rack(house, machine, rack, ledger)
