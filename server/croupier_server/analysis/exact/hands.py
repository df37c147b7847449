"""The value of each action for one hand."""

import math
from collections.abc import Collection, Sequence

from croupier_server.analysis.exact.best_play import solve
from croupier_server.analysis.exact.checks import (
    certain_natural,
    check_counts,
    check_points,
    out_of_cards,
)
from croupier_server.analysis.exact.dealer import natural_chance
from croupier_server.analysis.exact.draws import EVERY_DRAW, NO_CARDS, Floats, draw_of, shoe_of
from croupier_server.analysis.exact.moves import ACTIONS, SPLIT, best_action
from croupier_server.analysis.exact.rule_tables import rules_of_play, start_of, up_card
from croupier_server.analysis.exact.splits import split_of
from croupier_server.analysis.results import HandValues
from croupier_server.domain.blackjack.choices import allowed
from croupier_server.domain.blackjack.holding import holding
from croupier_server.domain.blackjack.rules import Action, Rules
from croupier_server.domain.errors import Reason, Refusal


def hand_values(
    rules: Rules,
    hand: Sequence[int],
    up: int,
    unseen: Sequence[int],
    actions: Collection[Action] | None = None,
    split_hands: int = 1,
    first: bool = True,
) -> HandValues:
    """Value the actions that the rules allow, or those of them in `actions`, and standing.

    `unseen` is without the hand and the up card, and with the hole card. `split_hands` is how
    many hands the seat holds; if several, this one's first card is the one that was split.
    `first` is whether it is the first of them, which holds the original bet.
    """
    _check_hand(hand, up, split_hands)
    check_counts(unseen, least=1)
    rules = rules_of_play(rules)
    dealer = up_card(rules, up)
    in_play = 1 - natural_chance(rules, up, unseen) if dealer.peeked else 1.0
    if in_play == 0:
        raise certain_natural()
    legal = allowed(rules, holding(rules, hand, split_hands), up)
    wanted = [
        action
        for action in ACTIONS
        if action in legal and (actions is None or action in actions or action is Action.STAND)
    ]

    shoe = shoe_of(unseen)
    if Action.SPLIT in wanted:
        by_move = pair_values(rules, up, shoe, hand[0], split_hands, first)
    else:
        start = start_of(rules, up, hand, split_hands, first)
        by_move = solve(dealer, shoe, start)[NO_CARDS].tolist()

    values = {action: by_move[ACTIONS.index(action)] / in_play for action in wanted}
    if any(map(math.isnan, values.values())):
        raise out_of_cards()
    return HandValues(values, best_action(values))


def pair_values(
    rules: Rules, up: int, unseen: Floats, card: int, hands: int = 1, first: bool = True
) -> list[float]:
    """The value of each move, not yet divided by the chance that a peek finds no natural."""
    # A split hand chooses its moves as if the other card of the pair were still in the shoe. The
    # same solution also values the unsplit pair, as the hand that draws that other card.
    shoe = unseen.copy()
    shoe[card] += 1
    split = split_of(rules, up, card, hands, first)
    solved = solve(split.dealer, shoe, start_of(rules, up, [card], hands, first))
    values: list[float] = solved[draw_of([card])].tolist()
    values[SPLIT] = split.best_value(unseen, solved, EVERY_DRAW[: len(solved)])
    return values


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
