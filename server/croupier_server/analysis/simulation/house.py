"""The rules and the player's strategy as one record of flat tables, for the kernels to read.

Kernels pass records rather than tuples of arrays: a record is one pointer, with no reference
counts to keep, and its tables have shapes known to the compiler.
"""

import math
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np

from croupier_server.analysis.jit import inlined
from croupier_server.domain.blackjack.rules import Action, Dealer, HoleCard, Rules, Surrender
from croupier_server.domain.blackjack.totals import ACE, TEN, score_points
from croupier_server.domain.strategy.chart import Chart, Kind, Play, Row
from croupier_server.domain.strategy.counting import CARDS_IN_DECK, MAX_COUNT, Counting

COUNTS = 2 * MAX_COUNT + 3
"""Tables by count have a column for each that a play can name, and one more at each end."""
ZERO_COUNT = COUNTS // 2

# An outcome is a round's net in half bets, plus PUSH. A natural's payout stands in as NATURAL.
OUTCOMES = 64
BET = 2
PUSH = 20
NATURAL = 40

# Actions are bits, so that a set of legal ones is a mask. A play packs them, first choice lowest.
HIT, STAND, DOUBLE, SPLIT, SURRENDER = 1, 2, 4, 8, 16
ACTION_BITS = 5
_BITS = {
    Action.HIT: HIT,
    Action.STAND: STAND,
    Action.DOUBLE: DOUBLE,
    Action.SPLIT: SPLIT,
    Action.SURRENDER: SURRENDER,
}

# A hand's line in a table is its total, plus SOFT if soft; a pair's is PAIR plus its card.
SOFT = 10
PAIR = 31
_LINES = {Kind.HARD: 0, Kind.SOFT: SOFT, Kind.PAIR: PAIR}

House: TypeAlias = Any
_HOUSE = np.dtype(
    [
        ("shoe_size", np.int64),
        ("cut_card", np.int64),
        ("max_hands", np.int64),
        ("initial_count", np.int64),
        ("tags", np.int64, TEN + 1),
        ("plays", np.int32, (COUNTS, PAIR + TEN + 1, TEN + 1)),  # count, line, up card
        ("insures", np.uint8, COUNTS),
        ("may_double", np.uint8, PAIR + 1),  # by line
        ("has_index_plays", np.bool_),
        ("balanced", np.bool_),
        ("has_hole_card", np.bool_),
        ("peeks", np.bool_),
        ("chases", np.bool_),
        ("hits_soft_17", np.bool_),
        ("naturals", np.bool_),
        ("twenty_one_wins", np.bool_),
        ("double_after_split", np.bool_),
        ("resplit_aces", np.bool_),
        ("hit_split_aces", np.bool_),
        ("surrender", np.bool_),
    ],
    align=True,
)


def build_house(rules: Rules, chart: Chart, player: Counting) -> House:
    house: House = np.zeros(1, _HOUSE)[0]
    house["shoe_size"] = rules.shoe_size
    house["cut_card"] = rules.cut_card
    house["max_hands"] = rules.max_hands
    house["has_hole_card"] = rules.hole_card is not HoleCard.NONE
    house["peeks"] = rules.hole_card is HoleCard.PEEKED
    house["chases"] = rules.dealer is Dealer.CHASES
    house["hits_soft_17"] = rules.dealer is Dealer.HITS_SOFT_17
    house["naturals"] = rules.naturals
    house["twenty_one_wins"] = rules.twenty_one_wins
    house["double_after_split"] = rules.double_after_split
    house["resplit_aces"] = rules.resplit_aces
    house["hit_split_aces"] = rules.hit_split_aces
    house["surrender"] = rules.surrender is Surrender.LATE
    for total in range(4, 22):
        house["may_double"][total] = rules.may_double(total, soft=False)
    for total in range(12, 22):
        house["may_double"][SOFT + total] = rules.may_double(total, soft=True)

    house["initial_count"] = player.system.initial_count(rules.decks)
    house["tags"][1:] = player.system.tags
    house["balanced"] = player.system.balanced
    house["has_index_plays"] = bool(player.index_plays)
    for count in turning_counts(player, [None], ACE):
        house["insures"][ZERO_COUNT + count :] = rules.insurance and player.insures(count)
    for (row, up), charted in chart.plays.items():
        by_count = house["plays"][:, _LINES[row.kind] + row.number, up]
        for count in turning_counts(player, _rows_behind(row), up):
            by_count[ZERO_COUNT + count :] = _packed(player.play(row, up, charted, count))
    return house


def turning_counts(player: Counting, rows: Collection[Row | None], up: int) -> list[int]:
    """The lowest count of all, then each at which an index play for these rows changes sides."""
    indices = {play.index for play in player.index_plays if play.up == up and play.row in rows}
    return [-ZERO_COUNT, *sorted(indices)]


def _rows_behind(row: Row) -> list[Row]:
    if row.kind is not Kind.PAIR:
        return [row]
    total, soft = score_points([row.number] * 2)
    return [row, Row(Kind.SOFT if soft else Kind.HARD, total)]


def _packed(play: Play) -> int:
    return sum(_BITS[action] << ACTION_BITS * at for at, action in enumerate(dict.fromkeys(play)))


@inlined
def count_column(house: House, running: int, unseen: int) -> int:
    """Where `CountingSystem.playing_count` falls in a table by count."""
    count = running
    if house.balanced:
        # Exact for numbers this small, and several times faster than dividing integers.
        count = math.floor(running * CARDS_IN_DECK / unseen) if unseen else 0
    return min(max(ZERO_COUNT + count, 0), COUNTS - 1)
