"""Steps of the learning environment, beside those of Gymnasium's own blackjack."""

import random
import statistics
import time

import gymnasium

OURS = "croupier_gym:croupier/Blackjack-v0"
GAMES = {
    "vegas": {"rules": "vegas"},
    "vegas with a count": {"rules": "vegas", "count": "hi_lo"},
    "one deck": {"rules": "SD H17"},
    "a new shoe for every round": {"rules": "CSM"},
}
STEPS, TURNS = 3000, 9


def report():
    theirs = gymnasium.make("Blackjack-v1").unwrapped  # since ours is made without wrappers
    theirs.reset(seed=1)
    for name, settings in GAMES.items():
        ours = gymnasium.make(OURS, **settings)
        ours.reset(seed=1)
        turns = [(_steps_a_second(ours), _steps_a_second(theirs)) for _ in range(TURNS)]
        rate = statistics.median(our for our, _ in turns)
        ratio = statistics.median(our / their for our, their in turns)
        yield f"steps, {name}", f"{rate:,.0f} a second, {ratio:.2f} times Blackjack-v1's"


def _steps_a_second(env):
    """Both get the same random hits and stands, and the resets between rounds are timed too."""
    actions = random.Random(1).choices((0, 1), k=STEPS)
    env.reset()
    started = time.process_time()
    for action in actions:
        if env.step(action)[2]:
            env.reset()
    return STEPS / (time.process_time() - started)
