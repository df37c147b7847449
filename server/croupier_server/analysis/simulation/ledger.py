"""The ledger: a piece's rounds so far, and the choice of whether a shoe deals another."""

from typing import Any, TypeAlias

import numpy as np

from croupier_server.analysis.jit import inlined
from croupier_server.analysis.simulation.house import COUNTS, LARGEST_SHOE, OUTCOMES, House
from croupier_server.analysis.simulation.shoes import LANES

_MOST_ROUNDS = LARGEST_SHOE // 3
"""The most rounds in one shoe, since a round takes at least three cards."""

WATCHED = COUNTS
"""The tally's extra column, for rounds that were dealt before the player entered the shoe."""

Ledger: TypeAlias = Any
_LEDGER = np.dtype(
    [
        ("wanted", np.int64),
        ("played", np.int64),
        ("departures", np.int64),  # how many shoes the player left before the cut card
        ("tally", np.int64, (COUNTS + 1, OUTCOMES)),  # [column at the bet, outcome] counts rounds
        # The machine's progress through the current rack, not yet entered in the tally.
        ("marks", np.int64, LANES),  # [lane] is its latest mark
        ("log", np.int64, (_MOST_ROUNDS + 2, LANES)),  # [n, lane] is its mark after n rounds
        ("columns", np.uint8, _MOST_ROUNDS + 1),  # [n] is one lane's count after n rounds
    ],
    align=True,
)


def build_ledger(rounds: int) -> Ledger:
    ledger: Ledger = np.zeros(1, _LEDGER)[0]
    ledger["wanted"] = rounds
    return ledger


@inlined
def enter(ledger: Ledger, column: int, outcome: int) -> None:
    ledger.tally[column, outcome] += 1
    ledger.played += 1


@inlined
def deals_again(house: House, ledger: Ledger, gone: int, column: int, entered: int) -> bool:
    """Whether the next round comes from this shoe. If the player leaves it, the ledger notes that.

    A new shoe always deals one round.
    """
    if gone == 0:
        return True
    if gone >= house.cut_card:
        return False
    if entered & house.leaves[column]:
        ledger.departures += 1
        return False
    return True
