"""Blackjack for learning agents. Importing this registers `croupier/Blackjack-v0` and `-v1`."""

try:
    import gymnasium
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "croupier_gym needs the gym extra: pip install '.[gym]' in the checkout.", name="gymnasium"
    ) from None

from croupier_gym.asking import Policy
from croupier_gym.charts import policy_chart
from croupier_gym.compiled.features import Seen, unpack
from croupier_gym.compiled.single import BlackjackV1Env
from croupier_gym.compiled.vector import BlackjackV1VectorEnv
from croupier_gym.countings import policy_counting
from croupier_gym.environment import BlackjackEnv
from croupier_gym.observations import ACTIONS, BET, INSURANCE, NO_DECISION, PLAY, Observation

__all__ = [
    "ACTIONS",
    "BET",
    "INSURANCE",
    "NO_DECISION",
    "PLAY",
    "BlackjackEnv",
    "BlackjackV1Env",
    "BlackjackV1VectorEnv",
    "Observation",
    "Policy",
    "Seen",
    "policy_chart",
    "policy_counting",
    "unpack",
]

# The environments check the order of their calls themselves, so Gymnasium's slow wrappers are off.
gymnasium.register(
    "croupier/Blackjack-v0",
    entry_point="croupier_gym:BlackjackEnv",
    order_enforce=False,
    disable_env_checker=True,
)
gymnasium.register(
    "croupier/Blackjack-v1",
    entry_point="croupier_gym:BlackjackV1Env",
    vector_entry_point="croupier_gym:BlackjackV1VectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
