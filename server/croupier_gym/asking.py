"""Ask a policy about a chosen position, which it sees as it would in play."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from croupier_gym.compiled.features import (
    SHARES,
    Features,
    feature_space,
    write_decision,
    write_hand,
)
from croupier_gym.compiled.game import FIRST_BET, STAND
from croupier_gym.compiled.single import BlackjackV1Env
from croupier_gym.compiled.vector import BlackjackV1VectorEnv
from croupier_gym.environment import BlackjackEnv
from croupier_gym.observations import (
    BET,
    INSURANCE,
    PLAY,
    Mask,
    chosen,
    mask,
    no_such_action,
    observe,
)
from croupier_gym.wrapping import AnyEnv, Wrappers
from croupier_server.domain.blackjack.holding import Holding
from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.totals import full_shoe
from croupier_server.domain.strategy.counting import CARDS_IN_DECK

Policy = Callable[[Any, Mask], int]
"""A function from one table's observation and action mask to the number of an action."""


class Agent:
    """A policy in the environment that it learned in."""

    def __init__(self, env: AnyEnv, policy: Policy) -> None:
        game = env.unwrapped
        if not isinstance(game, BlackjackEnv | BlackjackV1Env | BlackjackV1VectorEnv):
            raise TypeError("Give the croupier/Blackjack environment that the policy learned in.")
        self.settings, self.policy, self.wrappers = game.settings, policy, Wrappers(env)
        self.is_v0 = isinstance(game, BlackjackEnv)
        (self.width,) = feature_space(self.settings.unseen_cards).shape


class AtCount:
    """An agent at one count, halfway to the cut card, with the bet that it makes there."""

    def __init__(self, agent: Agent, count: int) -> None:
        self._agent, self.rules = agent, agent.settings.rules
        self._count = count if agent.settings.system else None
        self._unseen = self.rules.shoe_size - self.rules.cut_card / 2
        self._shares = self._average_shares() if agent.settings.unseen_cards else ()
        bets = agent.settings.bets
        self.bet = self._ask_for_bet() if bets else 1
        # A policy learns nothing about play from a bet of 0, so it is asked at the next bet up.
        self._stake = (self.bet or min(filter(None, bets))) / max(bets, default=1)

    def choice(self, hand: Holding, up: int, legal: tuple[Action, ...]) -> Action:
        if len(legal) == 1:
            return legal[0]
        decision = INSURANCE if Action.INSURE in legal else PLAY
        if self._agent.is_v0:
            return chosen(self._ask(observe(hand, up, decision, self._count), mask(legal)), legal)
        row = self._row(decision)
        looks = hand.total, int(hand.soft), hand.pair, hand.cards, hand.hands
        write_hand(row, looks, up, self._stake)
        no_bets = np.zeros(len(self._agent.settings.bets), np.int8)
        number = self._ask(row, np.concatenate([mask(legal), no_bets]))
        return chosen(number if number < FIRST_BET else STAND, legal)

    def _ask_for_bet(self) -> int:
        bets = self._agent.settings.bets
        number = self._ask(self._row(BET), np.array([0] * FIRST_BET + [1] * len(bets), np.int8))
        return bets[number - FIRST_BET] if number >= FIRST_BET else min(bets)

    def _ask(self, observation: Any, legal: Mask) -> int:
        wrappers = self._agent.wrappers
        number = wrappers.action(
            self._agent.policy(wrappers.observation(observation, legal), legal)
        )
        if not 0 <= number < len(legal):
            raise no_such_action(number, len(legal))
        return int(number)

    def _row(self, decision: int) -> Features:
        row = np.zeros(self._agent.width, np.float32)
        write_decision(row, decision, self._unseen, self._count or 0)
        row[SHARES:] = self._shares
        return row

    def _average_shares(self) -> NDArray[np.float64]:
        """The mix of the unseen cards at this count: each is scarcer in proportion to its tag."""
        shares: NDArray[np.float64] = np.array(full_shoe(1)) / CARDS_IN_DECK
        system = self._agent.settings.system
        if system is None or self._count is None or len(set(system.tags)) == 1:
            return shares
        tags = np.array(system.tags) - system.imbalance / CARDS_IN_DECK
        decks = self._unseen / CARDS_IN_DECK
        # An unbalanced running count ends at the imbalance, so it is expected to be that far short.
        running = self._count * decks if system.balanced else self._count
        excess = running - system.imbalance * (1 - decks)
        shares *= (1 - excess / self._unseen * tags / (tags**2 @ shares)).clip(0)
        shares /= shares.sum()
        return shares
