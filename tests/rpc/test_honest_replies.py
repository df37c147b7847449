"""Replies name their rules, say what they assume, and warn of what was probably not meant."""

import re

import pytest

import croupier
from croupier import v1
from tests.harness.servers import ROOT

CHART = (ROOT / "tests/rpc/chart.csv").read_text()


def last(replies):
    *_, reply = replies
    return reply


QUESTIONS = {
    "edge": lambda client, rules: client.house_edge(rules),
    "hand": lambda client, rules: client.evaluate_hand(rules, "8 8", 6),
    "insurance": lambda client, rules: client.evaluate_insurance(rules),
    "dealer": lambda client, rules: client.dealer_outcomes(rules, 6, hand="T 8"),
    "chart": lambda client, rules: client.basic_strategy(rules),
    "own chart": lambda client, rules: client.evaluate_chart(rules, CHART),
    "simulation": lambda client, rules: last(client.simulate(rules, 10)),
    "indices": lambda client, rules: client.indices(rules),
    "effects": lambda client, rules: client.effects_of_removal(rules),
    "plan": lambda client, rules: next(client.plan(rules, rounds=10)),
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_analysis_names_its_rules_and_warns_of_one_that_does_nothing(client, question):
    plain = QUESTIONS[question](client, None)
    assert (plain.rules_label, plain.rules.dealer) == ("simple", v1.DEALER_CHASES)
    assert not plain.warnings
    assert not QUESTIONS[question](client, plain.rules).warnings
    (warning,) = QUESTIONS[question](client, croupier.rules(seats=1)).warnings
    assert "seats has no effect" in warning


@pytest.mark.parametrize(
    ("question", "rules", "saying"),
    [
        ("edge", croupier.rules(blackjack_pays="6:5"), "blackjack_pays has no effect.*naturals"),
        ("edge", croupier.rules("vegas", min_bet=5, max_bet=9), "min_bet and max_bet have"),
        ("edge", "6D 80%", "penetration"),
        ("edge", "CSM", None),
        ("edge", "6D H17 DAS LS 6:5", None),
        ("edge", croupier.rules("european", hole_card="unpeeked"), "hole_card"),
        ("edge", croupier.rules("vegas", hole_card="unpeeked"), None),
        ("edge", croupier.rules("vegas", insurance=False), "insurance"),
        ("chart", "6:5", "blackjack_pays"),
        ("dealer", "H17 LS", "surrender"),
        ("simulation", croupier.rules("vegas", seats=7), "seats has no effect.*other_players"),
        ("simulation", croupier.rules("vegas", insurance=False), "declined"),
        ("simulation", "6D 80%", None),
    ],
)
def test_each_question_warns_of_the_rules_that_it_ignores(client, question, rules, saying):
    assert_warned(QUESTIONS[question](client, rules).warnings, saying)


def assert_warned(warnings, saying):
    assert len(warnings) == bool(saying)
    assert all(re.search(saying, warning) for warning in warnings), warnings


def test_a_given_shoe_overrules_decks(client):
    reply = client.house_edge("2D", shoe=[4] * 9 + [16])
    assert_warned(reply.warnings, "decks has no effect")
    assert "given shoe" in reply.basis


def test_a_new_table_warns_only_of_rules_that_others_overrule(client):
    assert client.create_table(croupier.rules("vegas", seats=3, max_bet=50)).warnings == ()
    assert_warned(client.create_table(croupier.rules(blackjack_pays="6:5")).warnings, "naturals")


I18 = {"illustrious_18": True}
SURRENDER = croupier.index_play("15", "T", 0, "surrender", "hit")


@pytest.mark.parametrize(
    ("rules", "counting", "saying"),
    [
        ("vegas", {**I18, "ramp": {0: 1, 2: 4}}, None),
        ("OBO", I18, None),
        ("european", I18, "hole card.*`indices`"),
        ("H17", I18, "H17.*`indices`"),
        ("vegas", {**I18, "system": "zen"}, "Hi-Lo.*`indices`"),
        ("vegas", {**I18, "system": [-1, 1, 1, 1, 1, 1, 0, 0, 0, -1]}, None),
        ("vegas", {"ramp": {1: 12}}, "flat bet of 12 units.*`plan --spread 12`"),
        ("vegas", {"ramp": {2: 4, 4: 8}}, "bets 4 units at every count below 2"),
        ("vegas", {"ramp": {0: 8, 2: 1}}, "bets 8 units at every count below 0"),
        ("vegas", {"ramp": {0: 10, 2: 40}}, None),
        ("vegas", {"ramp": {-4: 2, 0: 8}, "system": "ko"}, "bets 2 units"),
        ("vegas", {"system": "ko", "deck_estimate": 1, "rounding": "nearest"}, "and rounding have"),
        ("vegas", {"index_plays": SURRENDER}, "never allow.*hard 15 against 10"),
        ("LS", {"index_plays": SURRENDER}, None),
        ("vegas", {"leave_at": 0}, "left after one round"),
        ("8D", {"system": [0] * 9 + [-1]}, "count is 112"),
        ("vegas", {"spots": {2: 1}}, "spots has no effect"),
        ("CSM", {"ramp": {0: 1, 2: 8}, "leave_at": -1}, "ramp and leave_at have no effect"),
    ],
)
def test_a_way_of_counting_that_misleads_is_warned_of(client, rules, counting, saying):
    reply = next(client.simulate(rules, 10, counting=croupier.counting(**counting)))
    assert_warned(reply.warnings, saying)


def test_the_edge_says_what_it_assumes_and_gives_basic_strategys_on_request(client):
    plain, both = (client.house_edge("SD H17", with_basic=wanted) for wanted in (False, True))
    assert "a fresh shoe, with perfect play" in plain.basis
    assert not plain.HasField("basic_return")
    graded = client.evaluate_chart("SD H17", client.chart("SD H17"))
    assert both.basic_return == graded.best_return < both.expected_return == plain.expected_return


def test_each_differing_cell_costs_what_it_would_alone(client):
    timid = ("Hard 16,S,S,S,S,S,H", "Hard 16,S,S,S,S,S,S")
    greedy = ("Pair 10,S,S,S,S,S", "Pair 10,S,S,S,S,P")
    both = client.evaluate_chart("vegas", CHART.replace(*timid).replace(*greedy), with_costs=True)
    alone = [client.evaluate_chart("vegas", CHART.replace(*one)).cost for one in (timid, greedy)]
    assert [cell.cost for cell in both.differences] == pytest.approx(alone, abs=1e-12)
    assert min(alone) > 0


def test_a_chart_needs_no_pairs_where_the_rules_never_split(client):
    totals = "".join(line for line in client.chart().csv.splitlines(True) if "Pair" not in line)
    assert client.read_chart(totals, rules="simple").rows
    assert client.evaluate_chart("simple", totals).cost == pytest.approx(0, abs=1e-4)
    assert last(client.simulate("simple", 10, chart=totals)).done
    with pytest.raises(croupier.InvalidArgumentError, match="air"):
        client.evaluate_chart("vegas", totals)


@pytest.mark.parametrize(
    ("stack", "basic", "by_index", "deciding"),
    [
        ("T 5 6 T", "hit", "hit", ("16", 0)),
        ("2 5 4 T", "hit", "hit", None),
        ("8 5 8 6", "split", "split", None),
        ("T 5 T A", "decline", "decline", ("insurance", 3)),
    ],
)
def test_advice_gives_the_chart_and_the_indices_too(client, stack, basic, by_index, deciding):
    seat = client.create_table("vegas", stack=stack).join("ada", 100)
    seat.bet(10)
    advice = seat.advice(with_basic=True, with_indices=True)
    actions = map(croupier.action_name, (advice.basic_action, advice.index_action))
    assert (*actions, advice.rules_label) == (basic, by_index, "vegas")
    play = advice.index_play
    assert ((play.hand, play.index) if advice.HasField("index_play") else None) == deciding
    assert seat.advice().basic_action == seat.advice().index_action == v1.ACTION_UNSPECIFIED


def test_an_index_overrules_the_chart_once_the_count_reaches_it(client):
    seat = client.create_table("vegas", stack="T 5 2 T 4").join("ada", 100)
    seat.bet(10)
    seat.act("hit")
    advice = seat.advice(with_basic=True, with_indices=True)
    assert (advice.basic_action, advice.index_action) == (v1.ACTION_HIT, v1.ACTION_STAND)
    assert (advice.playing_count, advice.index_play.hand) == (0, "16")


def test_the_count_is_there_at_any_time_and_never_holds_the_hole_card(client):
    table = client.create_table("SD", stack="5 6 4 3 T")
    seat = table.join("ada", 100)
    assert client.count(table) == v1.GetCountResponse(unseen_cards=52)
    seat.bet(10)
    assert client.count(table) == v1.GetCountResponse(
        running_count=3, true_count=3 * 52 / 49, playing_count=3, unseen_cards=49
    )
    seat.act("stand")
    after = client.count(table.id, system="ko")
    assert (after.playing_count, after.by_running_count, after.unseen_cards) == (3, True, 47)
    table.retire_shoe()
    assert client.count(table) == v1.GetCountResponse(unseen_cards=52)
