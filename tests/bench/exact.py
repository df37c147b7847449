"""CPU seconds for the exact engine's work on `vegas` rules, warm and on one core."""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial

from croupier_server.analysis.exact.api import expected_return
from croupier_server.analysis.exact.best_play import solve
from croupier_server.analysis.exact.draws import shoe_of
from croupier_server.analysis.exact.hands import pair_values
from croupier_server.analysis.exact.rule_tables import start_of, up_card
from croupier_server.domain.blackjack.rules import VEGAS
from croupier_server.domain.blackjack.totals import full_shoe

SHOE = full_shoe(VEGAS.decks)
DEALS = 201
EDGE_REPEATS = 15
DEAL_REPEATS = 3


def measure() -> dict[str, float]:
    """The best time for a house edge, and the median times for a dealt hand and a dealt pair.

    Each deal comes from its own composition. Its time is that of the kernels, called from
    Python, without the checks and the result that `hand_values` puts around them.
    """
    rng = random.Random(1)
    hands = [_deal(rng, pair=False) for _ in range(DEALS)]
    pairs = [_deal(rng, pair=True) for _ in range(DEALS)]
    return {
        "edge": _best_time(partial(expected_return, VEGAS, SHOE), EDGE_REPEATS),
        "hand": statistics.median(_best_time(work, DEAL_REPEATS) for work in hands),
        "pair": statistics.median(_best_time(work, DEAL_REPEATS) for work in pairs),
    }


def _deal(rng: random.Random, *, pair: bool) -> Callable[[], object]:
    """A function that values one hand, not a natural, dealt from a random depth of a shoe."""
    cards = [card for card, count in enumerate(SHOE, 1) for _ in range(count)]
    while True:
        rng.shuffle(cards)
        up, first, second, *rest = cards[rng.randrange(VEGAS.cut_card) :]
        if (first == second) == pair and {first, second} != {1, 10}:
            break
    unseen = shoe_of([rest.count(card) for card in range(1, 11)])
    if pair:
        return partial(pair_values, VEGAS, up, unseen, first)
    return partial(solve, up_card(VEGAS, up), unseen, start_of(VEGAS, up, [first, second]))


def _best_time(work: Callable[[], object], repeats: int) -> float:
    work()
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)
