"""The actions that the rules allow a hand, and their numbers in the kernels."""

from collections.abc import Mapping, Sequence

from croupier_server.domain.blackjack.rules import Action, Rules, Surrender
from croupier_server.domain.blackjack.totals import ACE, score_points

ACTIONS = (Action.STAND, Action.HIT, Action.DOUBLE, Action.SPLIT, Action.SURRENDER)
"""A tie goes to the earlier."""
STAND, HIT, DOUBLE, SPLIT, SURRENDER = range(len(ACTIONS))
UNKNOWN = -1
"""The move of a hand whose choices could not be valued for lack of cards."""

TIE = 1e-12
SURRENDER_VALUE = -0.5


def allowed_actions(rules: Rules, hand: Sequence[int], split_hands: int = 1) -> list[Action]:
    """In the order of ACTIONS. With several `split_hands`, the first card is the one split."""
    total, soft = score_points(hand)
    if total == 21:
        return [Action.STAND]
    unsplit = split_hands == 1
    split_ace = not unsplit and hand[0] == ACE
    actions = [Action.STAND]
    if not split_ace or rules.hit_split_aces:
        actions.append(Action.HIT)
    if len(hand) > 2:
        return actions
    if rules.may_double(total, soft=soft) and (
        unsplit or (rules.double_after_split and not split_ace)
    ):
        actions.append(Action.DOUBLE)
    if hand[0] == hand[1] and split_hands < most_hands(rules, hand[0]):
        actions.append(Action.SPLIT)
    if unsplit and rules.surrender is Surrender.LATE:
        actions.append(Action.SURRENDER)
    return actions


def most_hands(rules: Rules, card: int) -> int:
    """How many hands a pair of this card may become."""
    return rules.max_hands if card != ACE or rules.resplit_aces else min(rules.max_hands, 2)


def best_action(values: Mapping[Action, float]) -> Action:
    highest = max(values.values())
    return next(action for action in ACTIONS if values.get(action, -float("inf")) >= highest - TIE)
