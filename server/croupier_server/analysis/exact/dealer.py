"""The hands that a dealer draws to, and the odds of how the dealer ends.

Every order of the same cards is equally likely to come from a shoe. So a multiset's chance is
that of one order, times the number of orders in which the dealer would not have stopped sooner.
That number depends on the rules alone, and is counted once.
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
from croupier_server.domain.blackjack.rules import Dealer, Rules
from croupier_server.domain.blackjack.totals import ACE, TEN, Score, score_points
from croupier_server.domain.errors import Reason, Refusal

CARDS = range(ACE, TEN + 1)
LOWEST_TOTAL = 4


def target_of(dealer: Dealer, player_total: int) -> int:
    """The player's total, with those that the dealer treats and beats alike counted as one."""
    return max(player_total, LOWEST_TOTAL if dealer is Dealer.CHASES else 16)


def natural_card(rules: Rules, up: int) -> int | None:
    """The second card that gives the dealer a natural."""
    return {ACE: TEN, TEN: ACE}.get(up) if rules.naturals else None


def natural_chance(rules: Rules, up: int, unseen: Sequence[int]) -> float:
    card = natural_card(rules, up)
    return unseen[card - 1] / sum(unseen) if card else 0.0


@cache
def endings(dealer: Dealer, held: Score, target: int) -> tuple[int | None, ...]:
    """By rank of the next card: the dealer's final total, or None if the dealer draws again."""
    rules = Rules(dealer=dealer)
    cards = (ACE, held.total - 11) if held.soft else (held.total,)
    scores = [score_points((*cards, card)) for card in CARDS]
    return tuple(
        None if rules.dealer_draws(total, soft=soft, player_total=target) else total
        for total, soft in scores
    )


@cache
def drawing_hands(dealer: Dealer, up: int, target: int) -> Mapping[tuple[int, ...], int]:
    """The number of orders of each multiset that, beside the up card, leaves the dealer drawing.

    A multiset lists its highest card first.
    """
    orders: dict[tuple[int, ...], int] = {}
    latest: dict[tuple[int, ...], int] = {(): 1}
    while latest:
        orders |= latest
        longer: Counter[tuple[int, ...]] = Counter()
        for drawn, count in latest.items():
            for card, total in enumerate(endings(dealer, score_points((up, *drawn)), target), 1):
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
    target = _checked_target(rules, player_total)
    natural = natural_chance(rules, up, unseen)
    if given_no_natural and natural == 1:
        raise certain_natural()

    chances: defaultdict[int, float] = defaultdict(float)
    for drawn, orders in drawing_hands(rules.dealer, up, target).items():
        ways = orders * math.prod(math.perm(unseen[c - 1], drawn.count(c)) for c in set(drawn))
        if ways == 0:
            continue
        if len(drawn) == sum(unseen):
            raise out_of_cards()
        each = ways / math.perm(sum(unseen), len(drawn) + 1)
        for card, total in enumerate(endings(rules.dealer, score_points((up, *drawn)), target), 1):
            if total is not None and (drawn or card != natural_card(rules, up)):
                chances[min(total, 22)] += each * (unseen[card - 1] - drawn.count(card))

    given = 1 - natural if given_no_natural else 1.0
    lowest = target if rules.dealer is Dealer.CHASES else 17
    return DealerOutcomes(
        totals={total: chances[total] / given for total in range(lowest, 22)},
        bust=chances[22] / given,
        natural=0.0 if given_no_natural else natural,
    )


def _checked_target(rules: Rules, player_total: int | None) -> int:
    if rules.dealer is not Dealer.CHASES:
        return target_of(rules.dealer, LOWEST_TOTAL)
    if player_total is None or not LOWEST_TOTAL <= player_total <= 21:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"A dealer who chases needs the player's total: set it from {LOWEST_TOTAL} to 21.",
        )
    return player_total
