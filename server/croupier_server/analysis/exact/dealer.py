"""The hands that a dealer draws to, and the odds of how the dealer ends.

Every order of the same cards is equally likely to come from a shoe. So the chance that the dealer
holds some cards is that of one order, times the number of orders in which the dealer would not have
stopped sooner. That number depends on the rules alone, and is counted once.

`chased` is the player's total, for a dealer who chases it, and 0 for any other dealer.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from croupier_server.analysis.exact.checks import (
    certain_natural,
    check_counts,
    check_points,
    out_of_cards,
)
from croupier_server.analysis.results import DealerOutcomes
from croupier_server.domain.blackjack.holding import BUST
from croupier_server.domain.blackjack.outcomes import natural_card
from croupier_server.domain.blackjack.rules import Dealer, Rules
from croupier_server.domain.blackjack.totals import ACE, TEN, Score, score_points
from croupier_server.domain.errors import Reason, Refusal

CARDS = range(ACE, TEN + 1)
LOWEST_TOTAL = 4


def total_to_chase(dealer: Dealer, player_total: int) -> int:
    return max(player_total, LOWEST_TOTAL) if dealer is Dealer.CHASES else 0


def final_totals(chased: int) -> range:
    """Every total that the dealer may end on. The last one stands for any bust."""
    return range(chased or 17, BUST + 1)


def natural_chance(rules: Rules, up: int, unseen: Sequence[int]) -> float:
    card = natural_card(rules, up)
    return unseen[card - 1] / sum(unseen) if card else 0.0


@cache
def endings(dealer: Dealer, held: Score, chased: int) -> tuple[int | None, ...]:
    """For each next card, ace first: the total that the dealer ends on, or None to draw again."""
    rules = Rules(dealer=dealer)
    cards = (ACE, held.total - 11) if held.soft else (held.total,)
    scores = [score_points((*cards, card)) for card in CARDS]
    return tuple(
        None if rules.dealer_draws(total, soft=soft, player_total=chased) else min(total, BUST)
        for total, soft in scores
    )


@cache
def drawing_hands(dealer: Dealer, up: int, chased: int) -> Mapping[tuple[int, ...], int]:
    """Map each set of drawn cards on which the dealer draws again to its number of orders.

    A key leaves out the up card, and lists its highest card first.
    """
    orders: dict[tuple[int, ...], int] = {}
    latest: dict[tuple[int, ...], int] = {(): 1}
    while latest:
        orders |= latest
        longer: Counter[tuple[int, ...]] = Counter()
        for drawn, count in latest.items():
            for card, total in enumerate(endings(dealer, score_points((up, *drawn)), chased), 1):
                if total is None:
                    longer[tuple(sorted((*drawn, card), reverse=True))] += count
        latest = longer
    return orders


def dealer_outcomes(
    rules: Rules,
    up: int,
    unseen: Sequence[int],
    player_total: int | None = None,
    given_no_natural: bool = False,
) -> DealerOutcomes:
    """How a dealer who plays the hand out ends. `unseen` includes the hole card."""
    check_points([up])
    check_counts(unseen, least=1)
    chased = _checked_chase(rules, player_total)
    natural = natural_chance(rules, up, unseen)
    if given_no_natural and natural == 1:
        raise certain_natural()

    chances: defaultdict[int, float] = defaultdict(float)
    for drawn, orders in drawing_hands(rules.dealer, up, chased).items():
        ways = orders * math.prod(math.perm(unseen[c - 1], drawn.count(c)) for c in set(drawn))
        if ways == 0:
            continue
        if len(drawn) == sum(unseen):
            raise out_of_cards()
        each = ways / math.perm(sum(unseen), len(drawn) + 1)
        for card, total in enumerate(endings(rules.dealer, score_points((up, *drawn)), chased), 1):
            if total is not None and (drawn or card != natural_card(rules, up)):
                chances[total] += each * (unseen[card - 1] - drawn.count(card))

    given = 1 - natural if given_no_natural else 1.0
    return DealerOutcomes(
        totals={total: chances[total] / given for total in final_totals(chased)[:-1]},
        bust=chances[BUST] / given,
        natural=0.0 if given_no_natural else natural,
    )


def _checked_chase(rules: Rules, player_total: int | None) -> int:
    if rules.dealer is not Dealer.CHASES:
        return 0
    if player_total is None or not LOWEST_TOTAL <= player_total <= 21:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"A dealer who chases needs the player's total: set it from {LOWEST_TOTAL} to 21.",
        )
    return player_total
