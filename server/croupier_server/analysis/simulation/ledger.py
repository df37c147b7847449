"""The ledger: a piece's rounds so far, and the choice of whether a shoe deals another."""

from typing import Any, TypeAlias

import numpy as np

from croupier_server.analysis.jit import inlined
from croupier_server.analysis.simulation.house import COUNTS, LARGEST_SHOE, OUTCOMES, House
from croupier_server.analysis.simulation.shoes import LANES

_MOST_ROUNDS = LARGEST_SHOE // 3
"""The most rounds in one shoe, since a round takes at least three cards."""

Ledger: TypeAlias = Any
_LEDGER = np.dtype(
    [
        ("wanted", np.int64),
        ("played", np.int64),
        ("tally", np.int64, (COUNTS, OUTCOMES)),  # [column at the bet, outcome] counts rounds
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
def deals_again(house: House, gone: int, column: int) -> Any:
    """Whether the next round comes from this shoe. A new shoe always deals one."""
    return (gone == 0) | ((gone < house.cut_card) & (house.leaves[column] == 0))
