"""A mark: all that there is to know about one shoe's progress, packed into one integer.

From the lowest bit it holds the machine's state, the rounds ended, the running count and the
cards gone. Each card changes it by an amount found in a table, so a step is a single addition.
"""

from typing import Any

import numpy as np

from croupier_server.analysis.jit import inlined

_ROUNDS_AT, _RUNNING_AT, _GONE_AT = 16, 24, 40
_RUNNING_OFFSET = 1 << 15
"""Keeps the running count's field positive, so that it never borrows from the next."""

ONE_ROUND = 1 << _ROUNDS_AT
ONE_TAG = 1 << _RUNNING_AT
ONE_CARD = 1 << _GONE_AT


@inlined
def mark_of(state: int, rounds: int, running: int, gone: int) -> int:
    return state + rounds * ONE_ROUND + (running + _RUNNING_OFFSET) * ONE_TAG + gone * ONE_CARD


@inlined
def state_in(mark: int) -> Any:
    """Unsigned, like `rounds_in`, which spares Numba's test for a negative index."""
    return np.uint16(mark)


@inlined
def rounds_in(mark: int) -> Any:
    return np.uint8(mark >> _ROUNDS_AT)


@inlined
def running_in(mark: int) -> int:
    return (mark >> _RUNNING_AT & 0xFFFF) - _RUNNING_OFFSET


@inlined
def gone_in(mark: int) -> int:
    return mark >> _GONE_AT
