"""The value of each action for one hand."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from croupier_server.analysis.exact.best_play import best_moves, solve
from croupier_server.analysis.exact.checks import (
    certain_natural,
    check_counts,
    check_points,
    out_of_cards,
)
from croupier_server.analysis.exact.dealer import natural_chance
from croupier_server.analysis.exact.dealer_tables import UpCard, up_card
from croupier_server.analysis.exact.draws import NO_CARDS, Floats, draw_of, start_of
from croupier_server.analysis.exact.moves import (
    ACTIONS,
    DOUBLE,
    SURRENDER_VALUE,
    allowed_actions,
    best_action,
    most_hands,
)
from croupier_server.analysis.exact.splits import last_allowed, split_value
from croupier_server.analysis.results import HandValues
from croupier_server.domain.blackjack.rules import Action, Rules
from croupier_server.domain.blackjack.totals import score_points
from croupier_server.domain.errors import Reason, Refusal


def hand_values(
    rules: Rules,
    hand: Sequence[int],
    up: int,
    unseen: Sequence[int],
    actions: Collection[Action] | None = None,
    split_hands: int = 1,
) -> HandValues:
    """Value the actions that the rules allow, or those of them in `actions`, and standing.

    `unseen` is without the hand and the up card, and with the hole card. `split_hands` is how
    many hands the seat holds; if several, this one's first card is the one that was split.
    """
    _check_hand(hand, up, split_hands)
    check_counts(unseen, least=1)
    dealer = up_card(rules, up)
    no_natural = 1 - natural_chance(rules, up, unseen)
    in_play = no_natural if dealer.peeked else 1.0
    if in_play == 0:
        raise certain_natural()
    allowed = [
        action
        for action in allowed_actions(rules, hand, split_hands)
        if actions is None or action in actions or action is Action.STAND
    ]

    shoe = np.array(unseen, np.float64)
    if rules.naturals and split_hands == 1 and len(hand) == 2 and score_points(hand).total == 21:
        by_move = [float(rules.natural_payout) * no_natural]
    elif Action.SPLIT in allowed:
        by_move = pair_values(rules, dealer, shoe, hand[0], split_hands)
    else:
        by_move = solve(dealer, shoe, start_of(hand))[NO_CARDS, : DOUBLE + 1].tolist()

    known = {action: value / in_play for action, value in zip(ACTIONS, by_move, strict=False)}
    known[Action.SURRENDER] = SURRENDER_VALUE
    values = {action: known[action] for action in allowed}
    if any(map(math.isnan, values.values())):
        raise out_of_cards()
    return HandValues(values, best_action(values))


def pair_values(
    rules: Rules, dealer: UpCard, unseen: Floats, card: int, split_hands: int = 1
) -> list[float]:
    """Stand, hit, double and split, by the conventions of `best_play`."""
    # Split hands choose as if the other half of the pair were in the shoe. Solving that way also
    # values the pair itself, as the hand that draws that half.
    shoe = unseen.copy()
    shoe[card - 1] += 1
    values = solve(dealer, shoe, start_of([card]))
    moves = best_moves(values, np.arange(len(values), dtype=np.int16), last_allowed(rules, card))
    split = split_value(dealer, unseen, card, moves, most_hands(rules, card) - split_hands + 1)
    return [*values[draw_of([card]), : DOUBLE + 1].tolist(), split]


def _check_hand(hand: Sequence[int], up: int, split_hands: int) -> None:
    check_points((*hand, up))
    if len(hand) < 2:
        raise Refusal(Reason.INVALID_HAND, "Give a hand of at least two cards.")
    if sum(hand) > 21:
        raise Refusal(
            Reason.INVALID_HAND, f"This hand is bust at {sum(hand)}: give one of 21 or less."
        )
    if split_hands < 1:
        raise Refusal(Reason.INVALID_HAND, "A seat holds at least one hand.")
