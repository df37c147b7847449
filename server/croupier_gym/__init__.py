"""Blackjack for learning agents. Importing this registers `croupier/Blackjack-v0`."""

try:
    import gymnasium
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "croupier_gym needs the gym extra: pip install '.[gym]' in the checkout.", name="gymnasium"
    ) from None

from croupier_gym.charts import Policy, policy_chart
from croupier_gym.environment import BlackjackEnv
from croupier_gym.observations import ACTIONS, Observation

__all__ = ["ACTIONS", "BlackjackEnv", "Observation", "Policy", "policy_chart"]

# The environment checks the order of its calls itself, so Gymnasium's slow wrappers are off.
gymnasium.register(
    "croupier/Blackjack-v0",
    entry_point="croupier_gym:BlackjackEnv",
    order_enforce=False,
    disable_env_checker=True,
)
