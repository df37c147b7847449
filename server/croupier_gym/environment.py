"""`croupier/Blackjack-v0`. An episode is a round, and the shoe lasts from one to the next."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from croupier import v1
from croupier_gym import observations
from croupier_gym.observations import ACTIONS, Observation, chosen, mask, observe, reset_needed
from croupier_gym.settings import Count, read_settings, read_stack
from croupier_gym.solo_table import SoloTable
from croupier_server.domain.blackjack.rules import Action

_ONLY_STAND = (Action.STAND,)


class BlackjackEnv(gymnasium.Env[Observation, int]):
    """`rules` is a preset, shorthand such as "6D H17 DAS LS", or what `croupier.rules` gives.

    With a `count`, which is a system's name or its ten tags, observations end in that count.
    """

    def __init__(
        self,
        rules: str | v1.Rules = "vegas",
        count: Count = None,
        render_mode: None = None,
    ) -> None:
        self.settings = read_settings(rules, count, render_mode)
        self.rules, self.system = self.settings.rules, self.settings.system
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))  # type: ignore[assignment]
        self.observation_space = observations.observation_space(counted=self.system is not None)
        self._table: SoloTable | None = None
        self._in_episode = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a round. A seed, a stack or a new `np_random` starts a new shoe."""
        stack = read_stack(options, self.rules)
        super().reset(seed=seed)
        if stack is not None or self._table is None or self._table.generator is not self.np_random:
            self._table = SoloTable(self.rules, self.np_random, self.system, stack or [])
        self._table.deal()
        self._in_episode = True
        return _seen(self._table)

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        table = self._table
        if table is None or not self._in_episode:
            raise reset_needed()
        choice = chosen(action, table.offered)
        if table.offered:
            table.act(choice)
        over = not table.offered
        self._in_episode = not over
        observation, info = _seen(table)
        return observation, table.won if over else 0.0, over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The action mask from `info`, under the method name that maskable agents call."""
        offered = self._table.offered if self._table else ()
        return mask(offered or _ONLY_STAND).astype(np.bool_)


def _seen(table: SoloTable) -> tuple[Observation, dict[str, Any]]:
    offered = table.offered
    decision = (
        observations.NO_DECISION
        if not offered
        else observations.INSURANCE
        if Action.INSURE in offered
        else observations.PLAY
    )
    observation = observe(table.hand, table.up, decision, table.count)
    return observation, {"action_mask": mask(offered or _ONLY_STAND)}
