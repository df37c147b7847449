"""A rack of shoes side by side, and their shuffling.

Shuffling is Fisher-Yates from the top, so it can stop at the cut card and go further if a round
does. Random bits come from Chris Doty-Humphrey's SFC64, seeded by NumPy. Each pick takes 16 of
them, and is exactly uniform by Daniel Lemire's multiply-and-reject method.
"""

from typing import Any, TypeAlias

import numpy as np

from croupier_server.analysis.jit import inlined, kernel
from croupier_server.domain.blackjack.totals import ACE, TEN, full_shoe
from croupier_server.domain.limits import MAX_DECKS

LANES = 32
"""Shoes in a rack: enough independent work to keep the processor busy while it waits for memory."""
LARGEST_SHOE = 52 * MAX_DECKS

_PICK_BITS = 16
_PICK_RANGE = 1 << _PICK_BITS
_PICKS_IN_WORD = 64 // _PICK_BITS

Rack: TypeAlias = Any
_RACK = np.dtype(
    [
        # By position and lane. Past the end of each shoe is room for the one that follows it.
        ("cards", np.uint8, (2 * LARGEST_SHOE, LANES)),
        ("generator", np.uint64, 4),
        ("shuffled", np.int64),  # how many cards at the top of every shoe are in random order
    ],
    align=True,
)


def build_rack(decks: int, seed: int, piece: int) -> Rack:
    """Unshuffled shoes, with a stream of random bits that no other seed or piece shares."""
    rack: Rack = np.zeros(1, _RACK)[0]
    shoe = np.repeat(np.arange(ACE, TEN + 1), full_shoe(decks))
    rack["cards"][:] = TEN
    rack["cards"][: len(shoe)] = shoe[:, np.newaxis]
    generator = np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(piece,)))
    rack["generator"] = generator.state["state"]["state"]
    return rack


@inlined
def card_at(rack: Rack, lane: int, position: int) -> Any:
    """Signed, since Numba makes a float of a sum of signed and unsigned integers."""
    return np.int64(rack.cards[np.uint64(position), np.uint64(lane)])


@inlined
def random_word(rack: Rack) -> Any:
    state = rack.generator
    a, b, c, counter = state[0], state[1], state[2], state[3]
    word = a + b + counter
    state[0] = b ^ (b >> np.uint64(11))
    state[1] = c + (c << np.uint64(3))
    state[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + word
    state[3] = counter + np.uint64(1)
    return word


@inlined
def pick(rack: Rack, bits: Any, choices: int) -> Any:
    """A number below `choices` from the low 16 bits, or from fresh ones if those would bias it."""
    scaled = np.uint16(bits) * np.uint64(choices)
    while np.uint16(scaled) < choices and np.uint16(scaled) < _PICK_RANGE % choices:
        scaled = np.uint16(random_word(rack)) * np.uint64(choices)
    return scaled >> np.uint64(_PICK_BITS)


@inlined
def _swap_in(rack: Rack, lane: int, position: int, size: int, bits: Any) -> None:
    here = np.uint64(position)
    there = here + pick(rack, bits, size - position)
    cards = rack.cards
    cards[here, lane], cards[there, lane] = cards[there, lane], cards[here, lane]


@kernel
def shuffle_rack(rack: Rack, size: int, depth: int) -> None:
    """Make the top `depth` cards of every shoe a fresh random draw from all of its cards."""
    for position in range(depth):
        for group in range(LANES // _PICKS_IN_WORD):
            word = random_word(rack)
            for part in range(_PICKS_IN_WORD):
                bits = word >> np.uint64(part * _PICK_BITS)
                _swap_in(rack, group * _PICKS_IN_WORD + part, position, size, bits)
    rack.shuffled = depth


@kernel
def shuffle_further(rack: Rack, lane: int, start: int, stop: int, size: int) -> None:
    """Fill one shoe's positions from `start` to `stop` from among those up to `size`."""
    for position in range(start, stop):
        _swap_in(rack, lane, position, size, random_word(rack))


@kernel
def bring_next_shoe(rack: Rack, lane: int, round_start: int, size: int) -> None:
    """Follow an emptied shoe with a new one less the cards on the table: its discards, shuffled."""
    for position in range(round_start):
        rack.cards[size + position, lane] = rack.cards[position, lane]
    shuffle_further(rack, lane, size, size + round_start, size + round_start)


@inlined
def drop_discards(rack: Rack, lane: int, round_start: int, size: int) -> None:
    """Move the shoe that came in to the front, with the round's cards as the first gone from it."""
    for position in range(size):
        rack.cards[position, lane] = rack.cards[round_start + position, lane]
