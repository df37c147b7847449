"""Actions as the numbers that the kernels use, and how ties between them are broken."""

from collections.abc import Mapping
from functools import cache

from croupier_server.domain.blackjack.rules import Action

ACTIONS = (Action.STAND, Action.HIT, Action.DOUBLE, Action.SPLIT, Action.SURRENDER)
"""An action's index here is its move. If two actions tie, the earlier is chosen."""
STAND, HIT, DOUBLE, SPLIT, SURRENDER = range(len(ACTIONS))
UNKNOWN = -1
"""The move of a hand whose choices could not be valued for lack of cards."""

TIE = 1e-12
"""Values this close count as equal, so that rounding never decides."""


def best_action(values: Mapping[Action, float]) -> Action:
    highest = max(values.values())
    return next(action for action in ACTIONS if values.get(action, -float("inf")) >= highest - TIE)


@cache
def actions_of(mask: int) -> tuple[Action, ...]:
    """The actions in a mask that has bit `1 << move` set for each."""
    return tuple(action for move, action in enumerate(ACTIONS) if mask >> move & 1)
