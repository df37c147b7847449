"""Play one piece of a simulation: what a worker process is asked to do."""

from functools import lru_cache

import numpy as np

from croupier_server.analysis.simulation.house import NATURAL, PUSH, ZERO_COUNT, House, build_house
from croupier_server.analysis.simulation.lanes import Ledger, build_ledger, play_racks
from croupier_server.analysis.simulation.machine import Machine, build_machine
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.report import Tally
from croupier_server.analysis.simulation.shoes import build_rack
from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.strategy.chart import Chart, Play, Row
from croupier_server.domain.strategy.counting import Counting

_TABLES_KEPT = 16


def play_piece(simulation: Simulation, index: int) -> Tally:
    """The same tally for the same simulation and index, in any process."""
    house, machine = tables(simulation)
    rack = build_rack(simulation.rules.decks, simulation.seed, index)
    ledger = build_ledger(simulation.rounds_in_piece(index))
    play_racks(house, machine, rack, ledger)
    return tally_of(simulation.rules, ledger)


def tally_of(rules: Rules, ledger: Ledger) -> Tally:
    tally = ledger["tally"]
    outcomes: dict[tuple[int, int], int] = {}
    for column, outcome in np.argwhere(tally).tolist():
        key = (column - ZERO_COUNT, net_parts(rules, outcome))
        outcomes[key] = outcomes.get(key, 0) + int(tally[column, outcome])
    return Tally(outcomes)


def net_parts(rules: Rules, outcome: int) -> int:
    """What an outcome wins on a bet of one unit, in `parts_per_unit`."""
    wins, staked = rules.blackjack_pays
    halves = outcome - PUSH
    if halves > NATURAL // 2:
        return 2 * wins + (halves - NATURAL) * staked
    return halves * staked


def tables(simulation: Simulation) -> tuple[House, Machine]:
    """Built once for all the pieces that this process plays."""
    return _tables(simulation.rules, frozenset(simulation.chart.plays.items()), simulation.player)


@lru_cache(maxsize=_TABLES_KEPT)
def _tables(
    rules: Rules, plays: frozenset[tuple[tuple[Row, int], Play]], player: Counting
) -> tuple[House, Machine]:
    chart = Chart(dict(plays))
    return build_house(rules, chart, player), build_machine(rules, chart, player)
