"""Rounds that one core simulates in a second of CPU time, on `vegas` rules, beside the release.

`python -m tests.bench.simulation` measures these alone.
"""

import time
from functools import partial

import numpy as np

from tests.bench.turns import median_ratio, today_and_release

TURNS = 25
GAMES = {
    "flat": "Basic strategy, flat bets",
    "counting": "Hi-Lo, ramp, indices",
    "fresh": "A new shoe each round",
}

# A whole piece, as a worker plays it, with the shuffling and tallying. The release runs this too.
_PIECE_FOR_EACH_LINE = """
import sys, time
from dataclasses import replace
from croupier_server.analysis.exact.api import basic_strategy
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.run import play_piece
from croupier_server.domain.blackjack.rules import VEGAS
from croupier_server.domain.blackjack.totals import full_shoe
from croupier_server.domain.strategy.counting import ILLUSTRIOUS_18, BetStep, Counting

ramp = (BetStep(1, 1), BetStep(2, 2), BetStep(3, 4), BetStep(4, 8))
changes = {
    "flat": {},
    "counting": {"counting": Counting(ramp=ramp, index_plays=ILLUSTRIOUS_18)},
    "fresh": {"rules": replace(VEGAS, penetration=0)},
    "full": {"other_players": 6},
}
flat = Simulation(VEGAS, basic_strategy(VEGAS, full_shoe(VEGAS.decks)), rounds=10**10, seed=1)
for index, line in enumerate(sys.stdin):
    simulation = replace(flat, **changes[line.strip()])
    began = time.process_time()
    rounds = play_piece(simulation, index).rounds
    print((time.process_time() - began) / rounds, flush=True)
"""


def yardstick():
    """CPU seconds to shuffle 312 int64 cards with NumPy's `Generator.permuted`."""
    shoes, generator = np.tile(np.arange(312), (2000, 1)), np.random.default_rng(1)
    times = []
    for _ in range(15):
        started = time.process_time()
        generator.permuted(shoes, axis=1, out=shoes)
        times.append((time.process_time() - started) / len(shoes))
    return min(times)


def report(unit):
    """`unit` is the yardstick's time."""
    with today_and_release(_PIECE_FOR_EACH_LINE) as (today, release):
        for game, label in GAMES.items():
            a_round = partial(today, game)
            rate = 1 / min(a_round() for _ in range(TURNS // 3))
            figure = f"{rate / 1e6:.1f} M rounds/s, {rate * unit:.0f} a yardstick"
            if release:
                gain = median_ratio(partial(release, game), a_round, TURNS)
                figure += f", {gain:.2f} times the release"
            yield label, figure
        share = 7 * median_ratio(partial(today, "flat"), partial(today, "full"), TURNS)
        rate = 7 / min(today("full") for _ in range(TURNS // 3))
        yield "Six other players", f"{rate / 1e6:.1f} M hands/s, {share:.2f} of one seat's rounds"


if __name__ == "__main__":
    for line in report(min(yardstick() for _ in range(5))):
        print(*line, sep=": ")
