"""The hand that docs/design/analysis.md follows through the tables and the machine."""

from croupier_server.analysis.simulation import house as codes
from croupier_server.analysis.simulation.house import count_column
from croupier_server.analysis.simulation.lanes import walk
from croupier_server.analysis.simulation.ledger import build_ledger
from croupier_server.analysis.simulation.marks import gone_in, running_in, state_in
from croupier_server.analysis.simulation.one_round import play_round
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.run import tables
from croupier_server.analysis.simulation.shoes import build_rack
from croupier_server.domain.blackjack.outcomes import Waits
from croupier_server.domain.blackjack.rules import VEGAS
from croupier_server.domain.strategy.counting import Counting
from croupier_server.domain.strategy.index_plays import ILLUSTRIOUS_18
from croupier_server.files import read_chart
from tests.harness.servers import ROOT


def test_sixteen_hits_against_a_ten_at_a_count_below_zero_and_wins():
    chart = read_chart((ROOT / "tests/rpc/chart.csv").read_bytes())
    house, machine = tables(Simulation(VEGAS, chart, 1, 1, Counting(index_plays=ILLUSTRIOUS_18)))
    sixteen = house["two_cards"][1, 10, 6]
    row = house["choices"][codes.PLAYER, 10, sixteen] - codes.BY_COUNT
    assert house["by_count"][row, count_column(house, -2, 309)] == codes.HIT
    twenty = house["with_card"][sixteen, 4]
    assert house["choices"][codes.PLAYER, 10, twenty] == codes.STAND
    ending = house["endings"][twenty, codes.STAND, 1]
    assert (house["waits"][ending], house["nets"][ending, 18]) == (Waits.TOTAL, codes.BET)

    rack, ledger = build_rack(VEGAS.decks, 1, 0), build_ledger(1)
    rack["cards"][:6, 0] = [10, 5, 6, 10, 4, 3]
    assert play_round(house, rack, 0, 0, 0, 1) == (codes.PUSH + codes.BET, 6)
    walk(house, machine, rack, ledger)
    mark = ledger["log"][1, 0]
    assert (state_in(mark), running_in(mark), gone_in(mark)) == (codes.PUSH + codes.BET, 4, 6)
