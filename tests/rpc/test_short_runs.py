"""Plans and simulations of so few rounds that luck can make any figure 0, or leave it undefined."""

import random
import re

import pytest
from google.protobuf.json_format import MessageToJson

import croupier
from tests.harness.servers import Server

pytestmark = pytest.mark.long

GAMES = [
    "vegas",
    "DD H17",
    croupier.rules("vegas", decks=1, penetration=1),
    croupier.rules("vegas", decks=8, penetration=0),
    croupier.rules("vegas", decks=1, blackjack_pays="2:1", penetration=0.5),
]
ROUNDS = [1, 2, 3, 5, 10, 30, 100, 300, 1000, 3000]
SYSTEMS = ["hi_lo", "ko", "halves", [-20, 20, 0, 0, 0, 0, 0, 0, 0, 0]]
HABITS = {
    "spots": [{1: 2}, {-1: 3, 2: 1}],
    "leave_at": [-3, 0],
    "enter_at": [1, 6, 20],
    "deck_estimate": [0.5, 1],
}
TRIPS = {
    "bankroll": [1e-6, 50, 1000, 1e9],
    "hours": [0.01, 4, 1e6],
    "rounds_per_hour": [1, 1e6],
    "other_players": [1, 4],
    "with_forecast": [True],
}
BETS = {"spread": [1, 2, 1000], "sit_out": [True], "max_steps": [1, 2, 20]}


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """A client of a server on which NumPy's warnings, as of a division by 0, fail the call."""
    database = tmp_path_factory.mktemp("strict") / "croupier.db"
    with (
        Server(database, PYTHONWARNINGS="error::RuntimeWarning") as server,
        croupier.Client(server.address) as client,
    ):
        yield client


def some_of(options, chance):
    return {
        name: chance.choice(values) for name, values in options.items() if chance.random() < 0.3
    }


def random_run(seed):
    chance = random.Random(seed)
    run = {"rules": chance.choice(GAMES), "rounds": chance.choice(ROUNDS), "seed": seed}
    habits = {"system": chance.choice(SYSTEMS), **some_of(HABITS, chance)}
    if habits.keys() & {"leave_at", "enter_at"}:
        habits["move_cost"] = chance.choice([0, 6, 100])
    return chance, run | some_of(TRIPS, chance), habits


def assert_finite_and_done(replies, seed):
    for reply in replies:
        assert not re.search('"(NaN|-?Infinity)"', MessageToJson(reply)), seed
    assert reply.done


def test_every_short_plan_is_answered_in_finite_numbers(strict):
    for seed in range(400):
        chance, run, habits = random_run(seed)
        bets = some_of(BETS, chance)
        assert_finite_and_done(strict.plan(max_indices=0, **run, **habits, **bets), seed)


def test_every_short_simulation_is_answered_in_finite_numbers(strict):
    for seed in range(150):
        chance, run, habits = random_run(seed)
        ramp = chance.choice([None, {0: 1, 2: 4}, {0: 0, 3: 1000}, {-1: 0, 50: 1}])
        counting = croupier.counting(ramp=ramp, **habits)
        assert_finite_and_done(strict.simulate(counting=counting, **run), seed)
