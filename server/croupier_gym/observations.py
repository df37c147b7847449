"""What an agent sees and may do, as numbers."""

from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from croupier_server.domain.blackjack.holding import BUST, Holding
from croupier_server.domain.blackjack.rules import CHARLIES, MAX_HANDS, Action
from croupier_server.domain.blackjack.totals import TEN
from croupier_server.domain.strategy.index_plays import MAX_COUNT

ACTIONS = (
    Action.STAND,
    Action.HIT,
    Action.DOUBLE,
    Action.SPLIT,
    Action.SURRENDER,
    Action.INSURE,
    Action.DECLINE,
)
"""The actions by number. The first two are as in Gymnasium's own blackjack."""

PLAY, INSURANCE, NO_DECISION, BET = range(4)
"""The kinds of decision. Only v1 has bets."""

Observation = tuple[int, ...]
"""In v0: total, up card, soft, pair, cards, hands, decision, and then the count if one is kept."""

Mask = NDArray[np.int8]


def observation_space(counted: bool) -> spaces.Space[Observation]:
    highest = (BUST, TEN, True, TEN, max(CHARLIES), MAX_HANDS, NO_DECISION)
    parts: list[spaces.Space[Any]] = [spaces.Discrete(most + 1) for most in highest]
    if counted:
        parts.append(spaces.Discrete(2 * MAX_COUNT + 1, start=-MAX_COUNT))
    return spaces.Tuple(parts)


def observe(hand: Holding, up: int, decision: int, count: int | None) -> Observation:
    seen = (hand.total, up, int(hand.soft), hand.pair, hand.cards, hand.hands, decision)
    return seen if count is None else (*seen, max(-MAX_COUNT, min(count, MAX_COUNT)))


def mask(legal: tuple[Action, ...]) -> Mask:
    """The action mask, as a new array each time, since agents keep masks and write to them."""
    return _mask(legal).copy()


@cache
def _mask(legal: tuple[Action, ...]) -> Mask:
    return np.array([action in legal for action in ACTIONS], dtype=np.int8)


def chosen(number: int, legal: tuple[Action, ...]) -> Action:
    """The action with that number. An illegal choice becomes standing, or declining insurance."""
    if not 0 <= number < len(ACTIONS):
        raise no_such_action(number, len(ACTIONS))
    if (action := ACTIONS[number]) in legal:
        return action
    return Action.DECLINE if Action.DECLINE in legal else Action.STAND


def no_such_action(number: int, actions: int) -> ValueError:
    return ValueError(f"Choose an action from 0 to {actions - 1}, not {number}.")


def reset_needed() -> ResetNeeded:
    return ResetNeeded("No round is being played; call reset to deal one.")
