"""Rounds that one core simulates in a second of CPU time, on `vegas` rules."""

import time

from croupier_server.analysis.exact.api import basic_strategy
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.run import play_piece
from croupier_server.domain.blackjack.rules import VEGAS
from croupier_server.domain.blackjack.totals import full_shoe
from croupier_server.domain.strategy.counting import ILLUSTRIOUS_18, SYSTEMS, BetStep, Counting

RAMP = (BetStep(1, 1), BetStep(2, 2), BetStep(3, 4), BetStep(4, 8))
TRIALS = 5


def measure() -> dict[str, float]:
    """The best of a few whole pieces, as a worker plays them: shuffling and tallying included."""
    chart = basic_strategy(VEGAS, full_shoe(VEGAS.decks))
    players = {"flat": None, "counting": Counting(SYSTEMS["hi_lo"], RAMP, ILLUSTRIOUS_18)}
    rates = {}
    for name, counting in players.items():
        simulation = Simulation(VEGAS, chart, rounds=10**9, seed=1, counting=counting)
        play_piece(simulation, TRIALS)  # compiles, and builds the tables
        rates[name] = max(_rate(simulation, index) for index in range(TRIALS))
    return rates


def _rate(simulation: Simulation, index: int) -> float:
    started = time.process_time()
    tally = play_piece(simulation, index)
    return tally.rounds / (time.process_time() - started)
