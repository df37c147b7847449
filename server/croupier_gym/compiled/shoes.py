"""The state of one table, and the dealing and counting of its shoe.

A shoe is shuffled one card at a time, as it is dealt: Fisher-Yates, with the simulator's generator
and its exactly uniform picks. So a new shoe costs nothing, and its cards are never put in order.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from croupier_gym.compiled.game import Menu
from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import LARGEST_SHOE, NO_CARD, House
from croupier_server.analysis.simulation.shoes import pick, random_word
from croupier_server.domain.blackjack.rules import MAX_HANDS
from croupier_server.domain.blackjack.totals import ACE, POINTS, TEN, full_shoe

Table: TypeAlias = Any
Tables: TypeAlias = NDArray[np.void]
TABLE = np.dtype(
    [
        ("generators", np.uint64, (4, 1)),  # SFC64's four words, shaped as a rack of one lane
        # The round.
        ("bet", np.float64),  # in units
        ("won", np.float64),  # in units, once the round is settled
        ("decision", np.int16),  # what the agent is asked
        ("ended", np.bool_),  # whether the round's reward has been given
        ("insured", np.bool_),
        ("up", np.int16),
        ("hole", np.int16),  # the card that is face down, or NO_CARD
        ("first_card", np.int16),  # the player's, which every split hand starts with
        ("hand", np.int16),  # the one being played, or the last
        ("hands", np.int16),
        ("finished", np.int16),  # how many of the hands are in `endings`
        ("endings", np.uint8, MAX_HANDS),
        # The shoe.
        ("running", np.int32),
        ("unseen", np.int16, TEN + 1),  # [card], with the hole card among them
        ("dealt", np.int16),
        ("round_start", np.int16),  # the position of the latest round's first card
        ("stacked", np.int16),  # how many cards at the top are dealt as they lie
        ("cards", np.uint8, LARGEST_SHOE),
    ],
    align=True,
)


def seed_table(table: Table, generator: np.random.Generator) -> None:
    table["generators"] = generator.integers(2**64, size=(4, 1), dtype=np.uint64)


def stack_shoes(tables: Tables, decks: int, stack: list[str]) -> None:
    """Lay out every shoe with the stack on top. The kernels must then start each as a new shoe."""
    top = np.array([POINTS[code[0]] for code in stack], np.int64)
    rest = full_shoe(decks) - np.bincount(top, minlength=TEN + 1)[ACE:]
    cards = np.concatenate([top, np.repeat(np.arange(ACE, TEN + 1), rest)])
    tables["cards"][:, : len(cards)] = cards
    tables["stacked"] = len(top)


@kernel
def start_shoe(house: House, menu: Menu, table: Table) -> None:
    table.dealt, table.running = 0, house.initial_count
    for card in range(ACE, TEN + 1):
        table.unseen[card] = menu.full_shoe[card]


@inlined
def show(house: House, table: Table, card: int) -> None:
    table.running += house.tags[card]
    table.unseen[card] -= 1


@kernel
def _shuffle_discards(house: House, menu: Menu, table: Table) -> None:
    """Replace a shoe that is empty in mid-round. The cards on the table count as dealt from it.

    There are always discards, because one player's round cannot use up a whole deck.
    """
    start_shoe(house, menu, table)
    cards = table.cards
    for position in range(table.round_start, house.shoe_size):
        cards[position], cards[table.dealt] = cards[table.dealt], cards[position]
        show(house, table, cards[table.dealt])
        table.dealt += 1
    table.round_start = table.stacked = 0
    if table.hole != NO_CARD:
        table.running -= house.tags[table.hole]
        table.unseen[table.hole] += 1


@kernel
def draw_face_down(house: House, menu: Menu, table: Table) -> int:
    if table.dealt == house.shoe_size:
        _shuffle_discards(house, menu, table)
    cards, here = table.cards, table.dealt
    rejected = here >= table.stacked
    while rejected:
        distance, rejected = pick(random_word(table, 0), house.shoe_size - here)
        if not rejected:
            there = here + np.int64(distance)
            cards[here], cards[there] = cards[there], cards[here]
    table.dealt += 1
    return np.int64(cards[here])  # type: ignore[return-value]


@kernel
def draw(house: House, menu: Menu, table: Table) -> int:
    card = draw_face_down(house, menu, table)
    show(house, table, card)
    return card
