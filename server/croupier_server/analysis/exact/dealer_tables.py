"""The dealer's drawing hands, laid out for the kernels.

A player's total is under threat from any card that ends the dealer's hand at or above it. Of the
two units that a win pays back, a higher total takes both and a tie takes one. For each total,
these tables say what each rank would take as the next card of each hand that the dealer draws to.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_server.analysis.exact.dealer import drawing_hands, endings, natural_card, target_of
from croupier_server.analysis.exact.draws import Floats, Numbers
from croupier_server.domain.blackjack.rules import Dealer, HoleCard, Rules
from croupier_server.domain.blackjack.totals import score_points

STEP = np.dtype(
    [
        ("size", np.uint8),  # cards drawn, with this step's
        ("rank", np.uint8),  # of this step's card
        ("threat", np.uint8),  # the hand's row among its target's threats
        ("copies", np.float64),  # of that rank, drawn before
        ("orders", np.float64),  # 0 for a hand that is only on the way to others
        ("spent", np.float64),  # the threat of the cards drawn, which cannot come again
    ],
    align=True,
)
"""A multiset, as one card added to the latest step that is one card shorter."""

TARGET = np.dtype(
    [
        ("first_step", np.int64),
        ("end_step", np.int64),
        ("first_threat", np.int64),  # that of the up card alone
        ("end_threat", np.int64),
        ("longest", np.int64),  # the largest size among the steps
    ]
)
"""Where to find the steps and threats against one total."""


class UpCard(NamedTuple):
    """A dealer showing a card, with the rules that settle a standing hand."""

    target_by_total: Numbers
    targets: NDArray[np.void]
    steps: NDArray[np.void]
    threats: Floats
    """By row and rank: the units that the card takes."""
    natural_rank: int
    """Of the second card that makes a natural, or -1."""
    peeked: bool
    twenty_one_wins: bool


def up_card(rules: Rules, up: int) -> UpCard:
    return UpCard(
        *_tables(rules.dealer, up),
        natural_rank=(natural_card(rules, up) or 0) - 1,
        peeked=rules.hole_card is HoleCard.PEEKED,
        twenty_one_wins=rules.twenty_one_wins,
    )


@cache
def _tables(dealer: Dealer, up: int) -> tuple[Numbers, NDArray[np.void], NDArray[np.void], Floats]:
    lowest = target_of(dealer, 0)
    targets = []
    steps: list[tuple[int, ...]] = []
    threats: list[tuple[int, ...]] = []
    for target in range(lowest, 22):
        first_step, first_threat = len(steps), len(threats)
        new_steps, new_threats = _against(dealer, up, target)
        steps += new_steps
        threats += new_threats
        longest = max(map(len, drawing_hands(dealer, up, target)))
        targets.append((first_step, len(steps), first_threat, len(threats), longest))
    return (
        np.array([target_of(dealer, total) - lowest for total in range(22)], np.int16),
        np.array(targets, TARGET),
        np.array(steps, STEP),
        np.array(threats, np.float64),
    )


def _against(
    dealer: Dealer, up: int, target: int
) -> tuple[list[tuple[int, ...]], list[tuple[int, ...]]]:
    orders = drawing_hands(dealer, up, target)
    prefixes = {drawn[:size] for drawn in orders for size in range(len(drawn) + 1)}
    rows: dict[tuple[int, ...], int] = {}
    steps: list[tuple[int, ...]] = []
    for drawn in sorted(prefixes):
        threat = _threat(endings(dealer, score_points((up, *drawn)), target), target)
        row = rows.setdefault(threat, len(rows))
        if drawn:
            card = drawn[-1]
            spent = sum(threat[held - 1] for held in drawn)
            copies = drawn.count(card) - 1
            steps.append((len(drawn), card - 1, row, copies, orders.get(drawn, 0), spent))
    return steps, list(rows)


@cache
def _threat(totals: tuple[int | None, ...], target: int) -> tuple[int, ...]:
    return tuple(
        0 if total is None or total > 21 else (total >= target) + (total > target)
        for total in totals
    )
