import csv
import math
import pickle
from pathlib import Path

import pytest

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.totals import ACE, POINTS, TEN, full_shoe
from croupier_server.domain.errors import Refusal
from croupier_server.domain.strategy.chart import HandKind, Row
from croupier_server.domain.strategy.counting import (
    SYSTEMS,
    BetStep,
    Counting,
    CountingSystem,
    Rounding,
    SpotStep,
    counting_system,
    running_count,
    true_count,
)
from croupier_server.domain.strategy.index_plays import ILLUSTRIOUS_18, IndexPlay
from croupier_server.files.play_codes import Codes, play_code
from tests.harness.expect import reference_rows

HARD_15, HARD_16, EIGHTS = Row(HandKind.HARD, 15), Row(HandKind.HARD, 16), Row(HandKind.PAIR, 8)
SURRENDER_15 = IndexPlay(HARD_15, TEN, 0, Action.SURRENDER, Action.HIT)


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize("decks", [1, 6])
def test_a_whole_shoe_counts_to_zero_or_to_kos_pivot(name, decks):
    system = counting_system(name)
    assert system.balanced == (name != "ko")
    assert running_count(system, decks, full_shoe(decks)) == (4 if name == "ko" else 0)


def test_ko_starts_at_four_less_four_a_deck():
    assert [SYSTEMS["ko"].initial_count(decks) for decks in (1, 2, 6, 8)] == [0, -4, -20, -28]


def test_the_running_count_adds_the_tags_of_the_cards_shown():
    assert running_count(SYSTEMS["omega_ii"], 2, [3, 0, 0, 1, 2, 0, 0, 5, 1, 1]) == 3


@pytest.mark.parametrize(
    ("running", "unseen", "exact", "rounded"),
    [(6, 104, 3, 3), (5, 104, 2.5, 2), (-1, 208, -0.25, -1), (-4, 104, -2, -2), (0, 0, 0, 0)],
)
def test_the_true_count_is_per_unseen_deck_and_rounds_down(running, unseen, exact, rounded):
    assert true_count(running, unseen) == exact
    assert Counting().playing_count(running, unseen) == rounded
    assert Counting(SYSTEMS["ko"]).playing_count(running, unseen) == running


@pytest.mark.parametrize(
    ("running", "floor", "truncate", "nearest"),
    [
        (5.5, 2, 2, 3),
        (5, 2, 2, 3),
        (4.5, 2, 2, 2),
        (-0.5, -1, 0, 0),
        (-5, -3, -2, -2),
        (-6, -3, -3, -3),
    ],
)
def test_each_rounding_of_a_true_count_with_two_decks_unseen(running, floor, truncate, nearest):
    counts = [Counting(rounding=rounding).playing_count(running, 104) for rounding in Rounding]
    assert counts == [floor, truncate, nearest]


@pytest.mark.parametrize(
    ("estimate", "unseen", "decks"),
    [(0.5, 116, 2), (0.5, 117, 2.5), (1, 129, 2), (1, 130, 3), (0.5, 3, 0.5), (0.1, 13, 0.3)],
)
def test_unseen_decks_go_to_the_nearest_step_with_ties_up_and_never_to_none(
    estimate, unseen, decks
):
    counting = Counting(deck_estimate=estimate)
    assert float(counting.unseen_decks(unseen)) == decks
    assert counting.playing_count(30, unseen) == round(30 / decks)


def test_an_unbalanced_count_is_only_rounded_down():
    red_seven = CountingSystem((-1, 1, 1, 1, 1, 1, 0.5, 0, 0, -1))
    counting = Counting(red_seven, deck_estimate=1, rounding=Rounding.NEAREST)
    assert [counting.playing_count(running, 200) for running in (2.5, -0.5)] == [2, -1]


def test_there_is_one_spot_below_the_lowest_step():
    counting = Counting(spots=(SpotStep(4, 3), SpotStep(2, 2)))
    assert [counting.spots_at(count) for count in (-9, 1, 2, 3, 4, 50)] == [1, 1, 2, 2, 3, 3]


def test_a_shoe_is_left_at_the_count_and_below_it():
    assert [Counting(leave_at=0).leaves(count) for count in (-1, 0, 1)] == [True, True, False]
    assert not Counting().leaves(-100)


def test_the_systems_have_their_published_tags():
    published = reference_rows("count_systems.csv")
    tags = {row["system"]: tuple(map(float, row["tags"].split())) for row in published}
    assert {name: system.tags for name, system in SYSTEMS.items()} == tags


def test_a_ramp_in_any_order_holds_each_bet_until_the_next_step():
    counting = Counting(ramp=(BetStep(4, 8), BetStep(0, 0), BetStep(1, 2)))
    assert [counting.bet(count) for count in (-9, 0, 1, 3, 4, 50)] == [0, 0, 2, 2, 8, 8]
    assert Counting().bet(5) == 1
    assert pickle.loads(pickle.dumps(counting)) == counting


def test_the_illustrious_18_are_the_published_ones():
    def row(hand):
        if hand == "insurance":
            return None
        return Row(HandKind.PAIR, TEN) if hand == "T T" else Row(HandKind.HARD, int(hand))

    with (Path(__file__).parents[2] / "reference" / "illustrious18.csv").open() as file:
        published = tuple(
            IndexPlay(
                row(line["hand"]),
                POINTS[line["up"]],
                int(line["index_mhluska"]),
                Action(line["at_or_above_index"]),
                Action(line["below_index"]),
            )
            for line in csv.DictReader(file)
        )
    assert published == ILLUSTRIOUS_18


def test_insurance_is_taken_only_from_its_index():
    counting = Counting(index_plays=ILLUSTRIOUS_18)
    assert [counting.insures(2), counting.insures(3), Counting().insures(9)] == [False, True, False]


@pytest.mark.parametrize(
    ("row", "up", "charted", "count", "expected"),
    [
        pytest.param(HARD_16, TEN, "H", -1, "H", id="below the index"),
        pytest.param(HARD_16, TEN, "H", 0, "S", id="at the index"),
        pytest.param(HARD_16, 8, "H", 9, "H", id="another up card"),
        pytest.param(HARD_16, TEN, "Uh", 0, "Us", id="surrender still comes first"),
        pytest.param(EIGHTS, TEN, "Ph", 0, "Ps", id="a pair still splits"),
        pytest.param(EIGHTS, TEN, "Uph", 0, "Ups", id="and surrenders before that"),
        pytest.param(EIGHTS, TEN, "P", 0, "P", id="a bare split falls back on its total"),
        pytest.param(Row(HandKind.PAIR, 5), TEN, "H", 4, "Dh", id="an unsplit pair is its total"),
        pytest.param(Row(HandKind.HARD, 11), ACE, "H", 1, "Dh", id="a double falls back on hit"),
        pytest.param(Row(HandKind.HARD, 11), ACE, "Dh", 0, "H", id="the index overrides a double"),
        pytest.param(Row(HandKind.PAIR, TEN), 6, "S", 4, "Ps", id="tens split"),
        pytest.param(HARD_15, TEN, "Uh", -1, "H", id="a surrender index overrides the chart"),
        pytest.param(HARD_15, TEN, "H", 0, "Uh", id="a surrender index alone"),
        pytest.param(HARD_15, TEN, "H", 4, "Us", id="two indices on one cell"),
    ],
)
def test_index_plays_revise_the_chart(row, up, charted, count, expected):
    counting = Counting(index_plays=(*ILLUSTRIOUS_18, SURRENDER_15))
    assert play_code(counting.play(row, up, Codes({}).play(charted), count)) == expected


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: counting_system("red" * 999), "no counting system .*hi_lo"),
        (lambda: CountingSystem((1, -1)), "10 tags"),
        (lambda: CountingSystem((21,) + (0,) * 9), "from -20 to 20"),
        (lambda: CountingSystem((0.25,) + (0,) * 9), "whole number or a half"),
        (lambda: Counting(ramp=(BetStep(1, 1), BetStep(1, 2))), "two steps at count 1"),
        (lambda: Counting(ramp=(BetStep(1, -1),)), "at least 0"),
        (lambda: Counting(ramp=(BetStep(1, 10_001),)), "limit on the units"),
        (lambda: Counting(ramp=(BetStep(101, 1),)), "between -100 and 100"),
        (lambda: Counting(ramp=(BetStep(0, 1),) * 202), "limit on steps"),
        (lambda: CountingSystem((math.nan,) * 10), "whole number or a half"),
        (lambda: Counting(spots=(SpotStep(1, 0),)), "spots to at least 1"),
        (lambda: Counting(spots=(SpotStep(1, 4),)), "limit on spots is 3"),
        (lambda: Counting(spots=(SpotStep(1, 2), SpotStep(1, 3))), "two steps at count 1"),
        (lambda: Counting(leave_at=-101), "leave_at to between -100"),
        (lambda: Counting(deck_estimate=-0.5), "deck_estimate"),
        (lambda: Counting(deck_estimate=math.nan), "deck_estimate"),
        (lambda: Counting(index_plays=ILLUSTRIOUS_18 * 2), "two index plays for insurance"),
        (lambda: Counting(index_plays=ILLUSTRIOUS_18 * 30), "limit on index plays"),
        (lambda: IndexPlay(HARD_16, TEN, -101, Action.STAND, Action.HIT), "between -100"),
        (lambda: IndexPlay(HARD_16, 0, 0, Action.STAND, Action.HIT), "an up card"),
        (lambda: IndexPlay(Row(HandKind.SOFT, 5), 2, 0, Action.STAND, Action.HIT), "a hand"),
        (lambda: IndexPlay(HARD_16, ACE, 0, Action.HIT, Action.HIT), "16 against A two different"),
        (lambda: IndexPlay(HARD_16, ACE, 0, Action.INSURE, Action.HIT), "two different"),
        (lambda: IndexPlay(HARD_16, TEN, 0, Action.SPLIT, Action.HIT), "as a pair"),
        (lambda: IndexPlay(None, TEN, 3, Action.INSURE, Action.DECLINE), "against an ace"),
    ],
)
def test_senseless_counting_is_refused_with_the_cause(make, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        make()
    assert len(refusal.value.message) < 200


@pytest.mark.parametrize(
    ("name", "spellings"),
    {
        "hi_lo": ["Hi-Lo", "hilo", "HI LO", "High-Low", "Hi‑Lo count", " hi/lo "],
        "ko": ["KO", "K-O", "K.O.", "Knock-Out"],
        "hi_opt_i": ["Hi-Opt I", "hiopt1"],
        "hi_opt_ii": ["Hi-Opt II", "hi-opt-2", "Hi-Opt Ⅱ"],
        "omega_ii": ["Omega II", "omega2"],
        "zen": ["Zen", "the Zen Count"],
        "halves": ["Halves", "Wong Halves"],
    }.items(),
)
def test_a_system_is_known_by_its_name_as_people_write_it(name, spellings):
    assert {counting_system(spelling).name for spelling in spellings} == {name}
