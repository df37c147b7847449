"""The hand that the simulation package's docstring follows through the tables and the machine."""

import numpy as np

from croupier_server.analysis.simulation import rule_tables as codes
from croupier_server.analysis.simulation.histogram import build_histogram
from croupier_server.analysis.simulation.lockstep import play_in_lockstep
from croupier_server.analysis.simulation.one_round import play_round
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.rule_tables import count_column
from croupier_server.analysis.simulation.run import tables_for
from croupier_server.analysis.simulation.shoes import build_batch
from croupier_server.domain.blackjack.outcomes import Waits
from croupier_server.domain.blackjack.rules import VEGAS
from croupier_server.domain.strategy.counting import Counting
from croupier_server.domain.strategy.index_plays import ILLUSTRIOUS_18
from croupier_server.files import read_chart
from tests.analysis.simulation.test_against_table import stack
from tests.harness.servers import ROOT


def test_sixteen_hits_against_a_ten_at_a_count_below_zero_and_wins():
    chart = read_chart((ROOT / "tests/rpc/chart.csv").read_bytes())
    tables = tables_for(Simulation(VEGAS, chart, 1, 1, Counting(index_plays=ILLUSTRIOUS_18)))
    sixteen = tables["two_cards"][1, 10, 6]
    row = tables["choices"][codes.PLAYER, 10, sixteen] - codes.BY_COUNT
    assert tables["by_count"][row, count_column(tables, -2, 309)] == codes.HIT
    twenty = tables["with_card"][sixteen, 4]
    assert tables["choices"][codes.PLAYER, 10, twenty] == codes.STAND
    ending = tables["endings"][twenty, codes.STAND, 1]
    assert (tables["waits"][ending], tables["nets"][ending, 18]) == (Waits.TOTAL, codes.BET)

    batch = build_batch(VEGAS.decks, 1, 0)
    stack(tables, batch, 0, np.array([10, 5, 6, 10, 4, 3]))
    assert play_round(tables, batch, 0, 0, 0, 1) == (codes.PUSH + codes.BET, 6)
    play_in_lockstep(tables, batch, histogram := build_histogram(1), 1)
    assert histogram["bins"][codes.ZERO_COUNT, codes.PUSH + codes.BET] == 1
    assert (batch["counts"][0], batch["starts"][0]) == (4, 6)
