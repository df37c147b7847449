"""`croupier/Blackjack-v0`."""

import copy
import hashlib
import math
import pickle
import random
import statistics
import subprocess
import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest

import croupier
from croupier_gym import ACTIONS, policy_chart
from croupier_gym.observations import INSURANCE, NO_DECISION, PLAY
from croupier_gym.quick_shoe import QuickShoe
from croupier_server.domain.blackjack.view import shown_counts
from croupier_server.domain.cards.card import PACK, RANKS
from croupier_server.domain.strategy.chart import HandKind, Row
from croupier_server.domain.strategy.comparison import differing_cells
from croupier_server.domain.strategy.counting import Counting, running_count
from croupier_server.files import play_code, read_chart
from tests.files.sample_chart import CHART
from tests.gym.games import (
    DECLINE,
    DOUBLE,
    EXPECTED_WARNINGS,
    GAMES,
    HIT,
    INSURE,
    SPLIT,
    STAND,
    SURRENDER,
    assert_no_fault,
    following,
    legal,
)
from tests.harness import effort

pytestmark = EXPECTED_WARNINGS


def make(rules="vegas", **settings):
    return gymnasium.make("croupier_gym:croupier/Blackjack-v0", rules=rules, **settings)


def stacked(monkeypatch, ranks, rules="vegas", **settings):
    """An environment whose shoe begins with these: player, hole card, player, up card, draws."""

    def start(shoe, decks, withheld):
        shoe.order = "".join(f"{rank}S" for rank in ranks.replace(" ", "").ljust(52 * decks, "8"))

    monkeypatch.setattr(QuickShoe, "start", start)
    return make(rules, **settings)


@pytest.mark.parametrize("count", [None, "halves"])
@pytest.mark.parametrize("game", GAMES)
def test_gymnasium_finds_no_fault(game, count):
    assert_no_fault(make(GAMES[game], count=count))


@pytest.mark.parametrize(
    ("ranks", "rules", "actions", "reward"),
    [
        ("T9T9", "vegas", [STAND], 1),
        ("T967 T", "vegas", [HIT], -1),
        ("6T57 9", "vegas", [DOUBLE], 2),
        ("8T87 3T T", "vegas", [SPLIT, DOUBLE, STAND], 3),
        ("TT6T", "LS", [SURRENDER], -0.5),
        ("TTTA", "vegas", [INSURE], 0),
        ("T7TA", "vegas", [INSURE, STAND], 0.5),
        ("A9T9", "vegas", [STAND], 1.5),
        ("A9T9", "6:5", [STAND], 1.2),
        ("65T 9A", "ENHC", [DOUBLE], -2),
        ("6A5T 9", GAMES["a casino's table"], [DOUBLE], -2),
        ("6T5A", GAMES["a casino's table"], [DECLINE], -1),
        ("ATTA", GAMES["a casino's table"], [INSURE], 1),
        pytest.param("T9T9", "vegas", [SURRENDER], 1, id="a masked action stands"),
        pytest.param("T7TA", "vegas", [HIT, INSURE], 1, id="or declines"),
    ],
)
def test_a_round_is_rewarded_at_its_end(monkeypatch, ranks, rules, actions, reward):
    env = stacked(monkeypatch, ranks, rules)
    env.reset()
    steps = [env.step(action)[1:4] for action in actions]
    assert steps == [(0, False, False)] * (len(actions) - 1) + [(reward, True, False)]


def test_each_decision_shows_its_hand_and_its_mask(monkeypatch):
    env = stacked(monkeypatch, "878A A 2 9")
    observation, info = env.reset()
    assert (observation, legal(info)) == ((16, 1, 0, 8, 2, 1, INSURANCE), [INSURE, DECLINE])
    observation, *_, info = env.step(DECLINE)
    assert (observation, legal(info)) == ((16, 1, 0, 8, 2, 1, PLAY), [STAND, HIT, DOUBLE, SPLIT])
    observation, *_, info = env.step(SPLIT)
    assert (observation, legal(info)) == ((19, 1, 1, 0, 2, 2, PLAY), [STAND, HIT, DOUBLE])
    assert env.unwrapped.action_masks().tolist() == [True] * 3 + [False] * 4


def test_a_round_with_no_decision_takes_one_step(monkeypatch):
    env = stacked(monkeypatch, "9A9T")
    observation, info = env.reset()
    assert (observation, legal(info)) == ((18, 10, 0, 9, 2, 1, NO_DECISION), [STAND])
    assert env.step(HIT)[:3] == (observation, -1, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(STAND)


def test_the_hole_card_is_neither_seen_nor_counted_until_it_is_turned(monkeypatch):
    seen = {}
    for hole in "59T":
        env = stacked(monkeypatch, f"2{hole}37 4", "SD", count="ko")
        seen[hole] = env.reset()[0], env.step(HIT)[0], env.step(STAND)[0][-1]
    assert {hole: views[:2] for hole, views in seen.items()} == dict.fromkeys(
        "59T", ((5, 7, 0, 0, 2, 1, PLAY, 3), (9, 7, 0, 0, 3, 1, PLAY, 4))
    )
    assert [views[2] for views in seen.values()] == [5, 4, 3]


@pytest.mark.parametrize("game", GAMES)
def test_the_count_is_the_one_that_the_table_shows(game):
    env, chance = make(GAMES[game], count="zen"), random.Random(1)
    observation, _ = env.reset(seed=1)
    rules, system, table = env.unwrapped.rules, env.unwrapped.system, env.unwrapped._table._table
    for _ in range(effort.count(500, 5000)):
        shown = shown_counts(table)
        running = running_count(system, rules.decks, shown)
        count = Counting(system).playing_count(running, rules.shoe_size - sum(shown))
        assert observation in env.observation_space
        assert observation[-1] == max(-100, min(count, 100))
        if observation[-2] == NO_DECISION or chance.random() < 0.05:
            observation, _ = env.reset()
        else:
            observation, *_ = env.step(chance.randrange(len(ACTIONS)))
    assert table.next_shoe.number > 3


def test_the_shoe_lasts_until_a_reset_has_a_seed():
    env = make(count="hi_lo")

    def rounds(seed):
        return [env.reset(seed=seed)[0], *(env.reset()[0] for _ in range(30))]

    first = rounds(seed=5)
    assert env.unwrapped._table._table.shoe.dealt > 31 * 4
    assert rounds(seed=5) == first != rounds(seed=6)


def test_a_quick_shoe_holds_every_card_that_is_not_on_the_table():
    shoe = QuickShoe(1, np.random.default_rng(1))
    shoe.start(2, withheld=["AS", "AS", "TH"])
    cards = [shoe.draw() for _ in range(shoe.remaining)]
    assert Counter(cards) + Counter(["AS", "AS", "TH"]) == Counter(PACK * 2)


def played(env, steps=100):
    """What the environment shows and pays for a fixed run of actions, from a new round on."""
    chance, seen = random.Random(1), [env.reset()[0]]
    for _ in range(steps):
        observation, reward, over, _, info = env.step(chance.randrange(len(ACTIONS)))
        seen += [observation, reward, legal(info), over and env.reset()[0]]
    return seen


def test_a_seed_gives_the_rounds_that_it_always_has():
    env = make("SD H17 LS", count="hi_lo")
    env.reset(seed=1)
    assert hashlib.sha256(repr(played(env, 500)).encode()).hexdigest()[:16] == "125e3558de8f66f6"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_and_its_original_go_on_as_if_there_were_no_copy(clone):
    env, undisturbed = make("SD", count="hi_lo"), make("SD", count="hi_lo")
    env.reset(seed=1), undisturbed.reset(seed=1)
    assert played(clone(env)) == played(env) == played(undisturbed)


def test_a_new_generator_shuffles_the_next_round():
    def rounds(first_seed, seed):
        env = make()
        env.reset(seed=first_seed)
        env.np_random = np.random.default_rng(seed)
        return played(env, 10)

    assert rounds(1, seed=5) == rounds(2, seed=5) != rounds(2, seed=6)


def test_a_stack_starts_a_new_shoe():
    env = make(count="ko")
    env.reset(seed=1)
    assert env.reset(options={"stack": "T 9 6 7 KH"})[0] == (16, 7, 0, 0, 2, 1, PLAY, -19)
    assert env.step(HIT)[1] == -1
    assert Counter(env.unwrapped._table._table.shoe.order[::2]) == dict.fromkeys(RANKS, 24)


def test_an_unknown_option_is_refused():
    with pytest.raises(croupier.InvalidArgumentError, match=r"'stak'.*stack"):
        make().reset(options={"stak": "T 9 6 7"})


def test_tags_may_be_an_array():
    tags = np.array([-1, 1, 1, 1, 1, 1, 0, 0, 0, -1])
    assert make(count=tags).reset(seed=1)[0] == make(count="hi_lo").reset(seed=1)[0]


def test_a_policy_is_charted_on_the_observations_of_its_wrappers():
    env = gymnasium.wrappers.FlattenObservation(make())

    def policy(flat, mask):
        return following(CHART)(gymnasium.spaces.unflatten(env.env.observation_space, flat), mask)

    assert policy_chart(env, policy) == policy_chart(make(), following(CHART))


def test_copies_run_side_by_side():
    envs = gymnasium.make_vec("croupier_gym:croupier/Blackjack-v0", 3, count="hi_lo")
    envs.reset(seed=1)
    for _ in range(20):
        observations, *_, infos = envs.step(np.array([STAND, HIT, DOUBLE]))
        assert observations in envs.observation_space
        assert infos["action_mask"].shape == (3, len(ACTIONS))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"rules": "6D H18"}, "H18"), ({"count": "guess"}, "hi_lo"), ({"count": [1]}, "10 tags")],
)
def test_bad_settings_are_refused_with_the_way_out(settings, cause):
    with pytest.raises(croupier.InvalidArgumentError, match=cause):
        make(**settings)


@pytest.mark.parametrize("number", [-1, 7])
def test_a_number_that_is_no_action_changes_nothing(monkeypatch, number):
    env = stacked(monkeypatch, "T9T9")
    env.reset()
    with pytest.raises(ValueError, match="from 0 to 6"):
        env.step(number)
    assert env.step(STAND)[1] == 1


def test_a_missing_extra_is_one_line():
    script = "import sys; sys.modules['gymnasium'] = None; import croupier_gym"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.count("Traceback") == 1
    assert done.stderr.endswith("needs the gym extra: pip install '.[gym]' in the checkout.\n")


@pytest.mark.parametrize("rules", ["H17 LS", "H17 NDAS D10", "simple"])
def test_a_policy_that_follows_a_chart_gives_a_chart_that_plays_alike(rules):
    env = make(rules)
    chart = read_chart(policy_chart(env, following(CHART)).encode())
    assert list(differing_cells(env.unwrapped.rules, chart, CHART)) == []


def test_a_policy_is_charted_at_the_count_that_is_asked_for():
    def policy(observation, mask):
        return DOUBLE if mask[DOUBLE] else STAND if observation[-1] >= 2 else HIT

    charts = [policy_chart(make(count="hi_lo"), policy, count=count) for count in (1, 2)]
    plays = [read_chart(chart.encode()).plays[Row(HandKind.HARD, 16), 10] for chart in charts]
    assert list(map(play_code, plays)) == ["Dh", "Ds"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("rules", "rounds"), [("vegas", 400_000), ("european", 100_000), ("simple", 100_000)]
)
def test_basic_strategy_earns_what_the_simulator_says(client, rules, rounds):
    *_, simulated = client.simulate(rules, 20_000_000, seed=1)
    policy, env = following(read_chart(client.chart(rules).csv.encode())), make(rules)
    rewards = []
    for number in range(rounds):
        (observation, info), over = env.reset(seed=None if number else 1), False
        while not over:
            observation, reward, over, _, info = env.step(policy(observation, info["action_mask"]))
        rewards.append(reward)
    mean, spread = statistics.fmean(rewards), statistics.stdev(rewards)
    error = math.hypot(spread / math.sqrt(rounds), simulated.standard_error)
    print(f"{rules}: {mean:+.4%} ± {error:.4%}, simulated {simulated.expected_return:+.4%}")
    assert mean == pytest.approx(simulated.expected_return, abs=3 * error)
    assert spread == pytest.approx(simulated.standard_deviation, rel=0.01)
