"""Golden results: a seed gives the same figures in every version, so users can repeat a run."""

import os
import pickle
import random
import subprocess
import sys
from dataclasses import asdict, fields, replace

import pytest

from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.report import report
from croupier_server.analysis.simulation.run import play_piece
from croupier_server.domain.blackjack.rules import (
    EUROPEAN,
    SIMPLE,
    VEGAS,
    HoleCard,
    Rules,
    Surrender,
)
from croupier_server.domain.strategy.counting import BetStep, Counting
from croupier_server.domain.strategy.index_plays import ILLUSTRIOUS_18
from croupier_server.files import read_chart
from tests.analysis.random_rules import random_rules
from tests.analysis.simulation.random_games import random_chart, random_counting
from tests.harness.servers import ROOT

RAMP = (BetStep(-1, 0), BetStep(0, 1), BetStep(2, 8))
# Each released simulator serves as an oracle. These are the rules that all of them know.
ORACLE_RULES = """decks penetration dealer hole_card naturals blackjack_pays twenty_one_wins
double_on double_after_split max_hands resplit_aces hit_split_aces surrender insurance""".split()  # noqa: SIM905

ORACLE_PROGRAM = """
import dataclasses, pickle, sys
from croupier_server.analysis.simulation import plan, report, run
from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.strategy import chart as charts
from croupier_server.domain.strategy.counting import Counting

charts.HandKind = getattr(charts, "HandKind", None) or charts.Kind  # the name in the pickle
reports = []
for rules, chart, rounds, seed, counting in pickle.load(sys.stdin.buffer):
    game = plan.Simulation(Rules(**rules), chart, rounds, seed, Counting(*counting), 100)
    tallies = [run.play_piece(game, index) for index in range(game.pieces)]
    reports.append(dataclasses.asdict(report.report(game, sum(tallies[1:], tallies[0]))))
pickle.dump(reports, sys.stdout.buffer)
"""


def played(simulation):
    first, *rest = (play_piece(simulation, index) for index in range(simulation.pieces))
    return report(simulation, sum(rest, first))


@pytest.mark.parametrize(
    ("rules", "rounds", "golden"),
    [
        (VEGAS, 2_600_000, 0.015138846153846154),
        (EUROPEAN, 200_000, 0.0106225),
        (SIMPLE, 600_000, -0.38981666666666664),
        (replace(VEGAS, penetration=0), 600_000, 0.0005441666666666666),
    ],
)
def test_a_seed_gives_its_golden_return(rules, rounds, golden):
    chart = read_chart((ROOT / "tests/rpc/chart.csv").read_bytes())
    counting = Counting(ramp=RAMP, index_plays=ILLUSTRIOUS_18)
    assert played(Simulation(rules, chart, rounds, 1, counting)).expected_return == golden


@pytest.mark.parametrize(
    ("rules", "leave_at", "golden"),
    [
        (VEGAS, 0, 0.000995),
        (VEGAS, -2, 0.027),
        (replace(VEGAS, decks=1, penetration=1), 0, 0.2024775),
    ],
)
def test_a_player_who_leaves_shoes_gets_a_golden_return(rules, leave_at, golden):
    chart = read_chart((ROOT / "tests/rpc/chart.csv").read_bytes())
    counting = Counting(ramp=RAMP, index_plays=ILLUSTRIOUS_18, leave_at=leave_at)
    assert played(Simulation(rules, chart, 200_000, 1, counting)).expected_return == golden


def oracle_game(seed):
    chance = random.Random(seed)
    others = {rule.name: rule.default for rule in fields(Rules) if rule.name not in ORACLE_RULES}
    hole_card, surrender = chance.choice(
        [(HoleCard.PEEKED, Surrender.LATE)]
        + [(known, Surrender.NONE) for known in (HoleCard.PEEKED, HoleCard.UNPEEKED, HoleCard.NONE)]
    )
    rules = random_rules(chance, **others, hole_card=hole_card, surrender=surrender)
    if seed % 4 == 0:
        rules = replace(rules, penetration=chance.choice([chance.random(), chance.random() / 8]))
    counting = replace(random_counting(chance), ramp=RAMP)
    return Simulation(rules, random_chart(chance), 510_000, seed, counting, 100)


@pytest.mark.long
def test_random_games_give_every_figure_that_the_oracle_gives(release):
    games = [oracle_game(seed) for seed in range(60)]
    described = [
        (
            {name: getattr(game.rules, name) for name in ORACLE_RULES},
            game.chart,
            game.rounds,
            game.seed,
            (game.player.system, game.player.ramp, game.player.index_plays),
        )
        for game in games
    ]
    oracle = subprocess.run(
        [sys.executable, "-c", ORACLE_PROGRAM],
        input=pickle.dumps(described),
        env=os.environ | release,
        stdout=subprocess.PIPE,
        check=True,
    )
    for game, expected in zip(games, pickle.loads(oracle.stdout), strict=True):
        actual = asdict(played(game))
        for row, expected_row in zip(actual["by_count"], expected.pop("by_count"), strict=True):
            assert expected_row.items() <= row.items()
        assert expected.items() <= actual.items()
