"""`croupier/Blackjack-v1` with one table."""

import copy
import pickle
import random
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import croupier
from croupier_gym import NO_DECISION, unpack
from croupier_gym.compiled import steps
from croupier_server.analysis import jit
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
    legal,
    make_v1,
)

pytestmark = EXPECTED_WARNINGS
EVERYTHING = {"count": "halves", "bets": [0, 1, 8], "unseen_cards": True}


def played(env, steps=200):
    chance, seen = random.Random(1), []
    for _ in range(steps):
        observation, reward, over, _, info = env.step(chance.randrange(env.action_space.n))
        seen += [observation.tolist(), reward, legal(info), over and env.reset()[0].tolist()]
    return seen


@pytest.mark.parametrize("settings", [{}, EVERYTHING], ids=["plain", "everything"])
@pytest.mark.parametrize("game", GAMES)
def test_gymnasium_finds_no_fault(game, settings):
    assert_no_fault(make_v1(GAMES[game], **settings))


def test_an_observation_is_laid_out_as_the_docs_say():
    env = make_v1("SD", count="hi_lo", bets=[1, 4], unseen_cards=True)
    env.reset(options={"stack": "4 T 4 6"})
    expected = np.zeros(50)
    expected[[8 - 4, 19 + 6 - 1, 29]] = 1
    expected[33:40] = 0, 1, 2 / 8, 1 / 8, 1 / 4, 49 / 52 / 8, 3 / 8
    expected[40:] = np.array([4, 4, 4, 2, 4, 3, 4, 4, 4, 16]) / 49
    assert env.step(7)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("stack", "actions", "reward"),
    [
        ("T 9 T 9", [9, STAND], 8),
        ("6 T 5 7 9", [9, DOUBLE], 16),
        ("8 T 8 7 3 T T", [8, SPLIT, DOUBLE, STAND], 6),
        ("T 9 6 7 T", [7, HIT], 0),
        ("A 9 T 9", [9], 12),
        ("T 7 T A", [9, INSURE, STAND], 4),
        pytest.param("T 9 T 9", [8, SURRENDER], 2, id="a masked action stands"),
        pytest.param("T 9 T 9", [8, 9], 2, id="a second bet stands"),
        pytest.param("T T T A", [8, HIT], -2, id="a masked action declines"),
        pytest.param("T 9 T 9", [HIT, STAND], 0, id="a masked action bets the least"),
    ],
)
def test_a_round_opens_with_a_bet_and_is_rewarded_in_units(stack, actions, reward):
    env = make_v1(bets=[0, 2, 8])
    env.reset(options={"stack": stack})
    results = [env.step(action)[1:4] for action in actions]
    assert results == [(0, False, False)] * (len(actions) - 1) + [(reward, True, False)]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(STAND)


def test_without_bets_a_round_with_no_decision_takes_one_step():
    env = make_v1()
    observation, info = env.reset(options={"stack": ["9", "AS", 9, 10]})
    assert (unpack(observation).decision, legal(info)) == (NO_DECISION, [STAND])
    assert env.step(HIT)[1:3] == (-1, True)


def test_nothing_that_is_shown_depends_on_a_hidden_card():
    shown = []
    for hidden in ("5 3 A 4 2", "9 3 A 4 T", "A 3 A 4 6"):
        env = make_v1("SD", **EVERYTHING)
        views = [env.reset(options={"stack": f"2 {hidden}"})]
        views += [env.step(action) for action in (8, DECLINE, HIT)]
        shown.append([(view[0].tolist(), *view[1:-1], legal(view[-1])) for view in views])
    assert shown[0] == shown[1] == shown[2]


def test_a_reset_in_mid_round_stands_first_and_keeps_the_shoe():
    env = make_v1(count="ko", bets=[1])
    env.reset(options={"stack": "2 5 3 A 4"})
    env.step(7)
    seen = unpack(env.reset()[0])
    assert (seen.count, round(seen.unseen_decks * 52)) == (-20 + 3, 312 - 5)


def test_a_stack_is_dealt_only_once():
    env = make_v1("CSM")
    assert unpack(env.reset(seed=1, options={"stack": "T 9 T 9"})[0]).total == 20
    assert len({int(unpack(env.reset()[0]).total) for _ in range(20)}) > 5


def test_a_seed_or_a_new_generator_starts_afresh():
    def rounds(first_seed, seed=None, generator=None):
        env = make_v1(count="hi_lo")
        env.reset(seed=first_seed)
        played(env, 10)
        if generator is not None:
            env.np_random = np.random.default_rng(generator)
        env.reset(seed=seed)
        return played(env, 20)

    assert rounds(1, seed=5) == rounds(2, seed=5) == rounds(3, generator=5) != rounds(1, seed=6)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_and_its_original_go_on_as_if_there_were_no_copy(clone):
    env, undisturbed = make_v1("SD", **EVERYTHING), make_v1("SD", **EVERYTHING)
    for one in (env, undisturbed):
        one.reset(seed=1, options={"stack": "8 9 8 7 2"})
        one.step(8), one.step(SPLIT)
    assert played(clone(env)) == played(env) == played(undisturbed)
    assert len(pickle.dumps(env)) < 10_000


def test_action_masks_gives_the_mask_as_booleans():
    env = make_v1(bets=[1, 2])
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.action_masks()
    env.reset()
    assert env.action_masks().dtype == bool
    assert env.action_masks().tolist() == [False] * 7 + [True] * 2


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rules": "6D H18"}, "H18"),
        ({"count": "guess"}, "hi_lo"),
        ({"count": True}, "`count`"),
        ({"count": ["one"] * 10}, "ten numbers"),
        ({"bets": 5}, "a list"),
        ({"bets": {0: 1, 2: 4}}, "a list"),
        ({"bets": [1, 2.5]}, "whole numbers"),
        ({"bets": []}, "above 0"),
        ({"bets": [0]}, "above 0"),
        ({"bets": [1, 1]}, "different"),
        ({"bets": range(10**12)}, "up to 100"),
        ({"bets": [-1, 1]}, "at least 0"),
        ({"bets": [10_001]}, "10,000"),
        ({"unseen_cards": "no"}, "True or False"),
    ],
)
def test_bad_settings_are_refused_with_the_way_out(settings, cause):
    with pytest.raises(croupier.InvalidArgumentError, match=cause):
        make_v1(**settings)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"stak": "T"}, "'stak'.*'stack'"),
        ({"stack": "T Z"}, "Z"),
        ({"stack": "A A A A A"}, "more of A"),
        ("T 9 6 7", "a dict"),
    ],
)
def test_bad_options_and_actions_change_nothing(options, cause):
    env = make_v1("SD")
    env.reset(seed=1, options={"stack": "T 9 T 9"})
    undisturbed = copy.deepcopy(env)
    with pytest.raises(croupier.InvalidArgumentError, match=cause):
        env.reset(seed=2, options=options)
    for number in (-1, 7):
        with pytest.raises(ValueError, match="from 0 to 6"):
            env.step(number)
    assert played(env, 20) == played(undisturbed, 20)


@pytest.mark.parametrize(
    ("changes", "left_out"),
    [
        ({"side_bets": {"perfect_pairs": [25, 12, 6]}}, "side bets"),
        ({"max_spots": 2}, "extra spots"),
        ({"double_for_less": True}, "doubles for less"),
        ({"min_bet": 25, "max_bet": 199}, "limits"),
        ({"min_bet": 25, "max_bet": 200, "even_money": True}, None),
    ],
)
def test_a_rule_that_is_left_out_gives_a_warning(changes, left_out):
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always")
        make_v1(croupier.rules("vegas", **changes), bets=[0, 1, 8])
    assert [left_out in str(warning.message) for warning in given] == [True] * bool(left_out)


def test_cached_kernels_notice_a_change_to_the_simulator(monkeypatch):
    def stamp():
        return jit._stamp.__wrapped__(Path(steps.__file__), steps.__name__)

    before, read = stamp(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda at: read(at) + b"#" * (at.name == "house.py"))
    assert stamp() != before
