"""Play one piece of a simulation: what a worker process is asked to do."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from croupier_server.analysis.simulation.house import (
    NATURAL,
    OUTCOMES,
    PUSH,
    ZERO_COUNT,
    House,
    empty_house,
)
from croupier_server.analysis.simulation.ledger import WATCHED, Ledger, build_ledger
from croupier_server.analysis.simulation.machine import Machine, build_machine
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.playbook import write_strategy
from croupier_server.analysis.simulation.racks import play_racks
from croupier_server.analysis.simulation.report import Tally
from croupier_server.analysis.simulation.rulebook import write_rules
from croupier_server.analysis.simulation.shoes import build_rack
from croupier_server.domain.blackjack.rules import Rules

_TABLES_KEPT = 16


def play_piece(simulation: Simulation, index: int) -> Tally:
    """Play one piece. A simulation and index give the same tally in any process or thread."""
    house, machine = tables(simulation)
    rack = build_rack(simulation.rules.decks, simulation.seed, index)
    ledger = build_ledger(simulation.rounds_in_piece(index))
    play_racks(house, machine, rack, ledger)
    return tally_of(simulation.rules, ledger)


def tally_of(rules: Rules, ledger: Ledger) -> Tally:
    rounds = ledger["tally"][:WATCHED].ravel()
    places = np.flatnonzero(rounds != 0)
    columns, outcomes = np.divmod(places, OUTCOMES)
    naturals, rest = np.divmod(outcomes, NATURAL)
    wins, staked = rules.blackjack_pays
    nets = 2 * wins * naturals + staked * (rest - PUSH)  # in `parts_per_unit`
    tally: dict[tuple[int, int], int] = {}
    for count, net, played in np.transpose([columns - ZERO_COUNT, nets, rounds[places]]).tolist():
        tally[count, net] = tally.get((count, net), 0) + played
    return Tally(tally, int(ledger["tally"][WATCHED].sum()), int(ledger["departures"]))


@dataclass(frozen=True, slots=True)
class _TablesKey:
    """A cache key that is equal for all simulations that can share their tables."""

    key: tuple[object, ...]
    simulation: Simulation = field(compare=False)


def tables(simulation: Simulation) -> tuple[House, Machine]:
    """The simulation's tables. A process builds them once, and after that only reads them."""
    charts = [
        frozenset(chart.plays.items()) for chart in (simulation.chart, simulation.basic) if chart
    ]
    key = (simulation.rules, simulation.player, simulation.other_players, *charts)
    return _tables(_TablesKey(key, simulation))


@lru_cache(maxsize=_TABLES_KEPT)
def _tables(key: _TablesKey) -> tuple[House, Machine]:
    house = empty_house()
    legal = write_rules(house, key.simulation.rules)
    write_strategy(house, key.simulation, legal)
    return house, build_machine(house)
