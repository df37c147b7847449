"""A learned policy as a strategy chart, which Croupier can grade exactly."""

from collections.abc import Callable
from typing import Any

import gymnasium

from croupier_gym.environment import BlackjackEnv
from croupier_gym.observations import PLAY, Mask, Observation, chosen, mask, observe
from croupier_server.domain.blackjack.choices import allowed
from croupier_server.domain.blackjack.holding import Holding, holding
from croupier_server.domain.blackjack.rules import Action, Rules
from croupier_server.domain.blackjack.totals import ACE
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, HandKind, Play, Row
from croupier_server.files import write_chart

Policy = Callable[[Observation, Mask], int]
"""A function from an observation and its action mask to the number of an action."""

_ONLY_AS_PAIRS = {Row(HandKind.HARD, 4): 2, Row(HandKind.SOFT, 12): ACE}
_LEAST_ON_THREE_CARDS = 6


def policy_chart(env: gymnasium.Env[Any, Any], policy: Policy, *, count: int = 0) -> str:
    """What the policy does with each hand, as CSV. If `env` keeps a count, it is asked at `count`.

    A chart has one play for a total, so the policy is asked about the total on two cards. Where
    it doubles or surrenders, it is asked again for the fallback, on three cards.
    """
    game = env.unwrapped
    if not isinstance(game, BlackjackEnv):
        raise TypeError("Give the croupier/Blackjack-v0 environment that the policy learned in.")
    shown_count = count if game.system else None

    def play(row: Row, up: int) -> Play:
        hands = _hands(game.rules, row)
        actions: list[Action] = []
        ruled_out = () if row.kind is HandKind.PAIR else (Action.SPLIT,)
        while not actions or actions[-1] in (Action.DOUBLE, Action.SURRENDER):
            hand = hands[-1 if actions else 0]
            legal = tuple(
                action
                for action in allowed(game.rules, hand, up)
                if action not in (*ruled_out, *actions)
            )
            seen = observe(hand, up, PLAY, shown_count)
            actions.append(chosen(policy(seen, mask(legal)) if len(legal) > 1 else 0, legal))
        return tuple(actions)

    return write_chart(Chart({(row, up): play(row, up) for row in ROWS for up in UP_CARDS}))


def _hands(rules: Rules, row: Row) -> list[Holding]:
    """The row's hands that an agent can meet in play: on two cards, and then on three."""
    if pair := row.number if row.kind is HandKind.PAIR else _ONLY_AS_PAIRS.get(row):
        return [holding(rules, [pair, pair])]
    dealt = Holding(row.number, row.kind is HandKind.SOFT, cards=2)
    if row == Row(HandKind.HARD, 20):  # two tens are a pair
        return [dealt._replace(cards=3)]
    return [dealt, dealt._replace(cards=3)] if row.number >= _LEAST_ON_THREE_CARDS else [dealt]
