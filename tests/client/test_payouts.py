"""The verifier's replay of the rules accepts what tables really do, and nothing else."""

import copy
import random
import subprocess
import sys
from collections import Counter
from contextlib import suppress

import pytest

import croupier
from croupier import v1
from croupier.fairness import dump_history, load_history
from croupier.fairness._payouts import PayoutReplay
from croupier.fairness._side_bets import RESULTS
from croupier_server.rpc.convert.cards import CARDS
from tests.client.histories import (
    body,
    changed,
    greedy_history,
    places,
    random_history,
    renumbered,
    repaid,
)
from tests.harness import effort
from tests.harness.expect import refused
from tests.harness.servers import ROOT, Server, clean_environment

SETTLEMENTS = ("hand_settled", "insurance_settled", "side_bet_settled")


@pytest.fixture(scope="module")
def histories():
    made = [random_history(seed) for seed in range(effort.count(25, 500))]
    return made + [greedy_history(seed) for seed in range(effort.count(5, 20))]


@pytest.fixture(scope="module")
def rounds(histories):
    """Each round with its bets, after its table's creation event, as a proof would hold it."""
    found = []
    for events in histories[:100] + histories[-5:]:
        ends = [place + 1 for place in places(events, "round_ended")]
        starts = [1, *ends]
        found += [[events[0], *events[start:end]] for start, end in zip(starts, ends, strict=False)]
    return found


def assert_checked(events):
    reports = croupier.verify(events)
    assert {(shoe.payouts_checked, shoe.payouts_caveat) for shoe in reports} == {(True, "")}


def replay(events):
    """Replay only the rules, so that no check of the cards or the numbering catches a fault."""
    payouts = PayoutReplay()
    for event in events:
        payouts.take(event)
    assert payouts.finish() == ""


def some_of_each(rounds, *kinds):
    """A sample of each kind of event, each with its round and its place there."""
    for kind in kinds:
        found = [(events, place) for events in rounds for place in places(events, kind)]
        assert found, kind
        yield from random.Random(1).sample(found, min(len(found), effort.count(8, 30)))


def test_random_histories_under_random_rules_are_accepted(histories):
    seen = Counter()
    for events in histories:
        assert_checked(events)
        for event in events:
            seen[event.WhichOneof("kind")] += 1
            seen[v1.Action.Name(event.action_taken.action)] += 1
            seen[v1.Cause.Name(event.action_taken.cause)] += 1
            seen[v1.Outcome.Name(event.hand_settled.outcome)] += 1
            seen["emptied shoe"] += event.shoe_started.size % 52 > 0
            seen["later spot"] += event.hand_settled.spot > 0
            taken = event.action_taken
            seen["even money"] += taken.action == v1.ACTION_INSURE and not taken.stake
            seen[event.side_bet_settled.result] += 1
    wanted = [field.name for field in v1.Event.DESCRIPTOR.oneofs_by_name["kind"].fields]
    wanted += [*v1.Action.keys(), *v1.Cause.keys(), *v1.Outcome.keys()]
    wanted += ["emptied shoe", "later spot", "mixed", "flush"]
    if effort.THOROUGH:
        wanted += ["even money", *RESULTS["perfect_pairs"], *RESULTS["21+3"]]
    assert [name for name in wanted if not seen[name]] == []


def test_the_random_tables_have_every_rule_and_value_of_the_protos(histories):
    """A rule that is added to the protos must be added to these tables, and so to the verifier."""
    tables = [events[0].table_created.rules for events in histories]
    for rule in set(v1.Rules.DESCRIPTOR.fields) - {v1.Rules.DESCRIPTOR.fields_by_name["preset"]}:
        values = [getattr(rules, rule.name) for rules in tables]
        assert any(value != values[0] for value in values), rule.name
        if rule.enum_type and effort.THOROUGH:
            assert {0, *values} == set(rule.enum_type.values_by_number), rule.name


def test_a_history_may_stop_at_any_event(histories):
    for end in range(2, 100):
        assert_checked(histories[0][:end])


def test_the_replay_can_start_at_any_round(histories, rounds):
    for events in rounds:
        replay(events)
    for events in histories[:3]:
        for end in places(events, "round_ended"):
            replay([events[0], *events[end + 1 :]])


def test_a_released_history_file_is_accepted():
    assert_checked(load_history((ROOT / "tests/release/history-1.json").read_bytes()).events)


@pytest.mark.long
def test_histories_from_a_released_server_are_accepted(release, tmp_path):
    rng, outcomes = random.Random(1), set()
    rule_sets = [
        croupier.rules("simple"),
        croupier.rules("simple", naturals=True, twenty_one_wins=True, hole_card="none"),
        croupier.rules("vegas", decks=1, penetration=1, surrender="late", resplit_aces=True),
        croupier.rules("vegas", dealer="hits_soft_17", hit_split_aces=True, blackjack_pays="6:5"),
        croupier.rules("vegas", hole_card="unpeeked", double_on="ten_to_eleven", max_bet=9),
        croupier.rules("european", decks=1),
    ]
    with Server(tmp_path / "old.db", **release) as old, croupier.Client(old.address) as client:
        for rules in rule_sets:
            table = client.create_table(rules, seed=1)
            for _ in range(120):
                with suppress(croupier.FailedPreconditionError, croupier.InvalidArgumentError):
                    move_at_random(table, rng)
            table.delete()
            assert_checked(events := list(table.events()))
            outcomes |= {event.hand_settled.outcome for event in events}
    assert outcomes >= set(v1.Outcome.values()) - {v1.OUTCOME_VOID}


RELEASED_VERIFIER = """
import sys
import croupier
from croupier import v1
from croupier.fairness import load_history

assert not hasattr(v1, "SideBetSettled")
for path in sys.argv[1:]:
    data = open(path, "rb").read()
    read = load_history if path.endswith(".json") else v1.ListEventsResponse.FromString
    print(all(shoe.verified for shoe in croupier.verify(read(data).events)))
"""


@pytest.mark.long
def test_a_released_verifier_never_calls_a_history_with_newer_rules_false(
    histories, release, tmp_path
):
    for number, events in enumerate(histories[:100] + histories[-5:]):
        (tmp_path / f"{number}.json").write_text(dump_history(events))
        binary = v1.ListEventsResponse(events=events).SerializeToString()
        (tmp_path / f"{number}.binpb").write_bytes(binary)
    names = [path.name for path in tmp_path.iterdir()]
    done = subprocess.run(
        [sys.executable, "-c", RELEASED_VERIFIER, *names],
        cwd=tmp_path,
        env=clean_environment(**release),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stdout.split() == ["True"] * len(names), done.stderr


def move_at_random(table, rng):
    view = table.get()
    if not view.seats or (len(view.seats) < view.rules.seats and rng.random() < 0.05):
        return table.join(f"player {view.last_event}", 30)
    seen = rng.choice([seat for seat in view.seats if seat.legal_actions] or view.seats)
    seat = table.seat(seen.player_id)
    if rng.random() < 0.15:
        return rng.choice([seat.leave, seat.sit_out, table.deal, lambda: seat.add_chips(20)])()
    if seen.legal_actions:
        return seat.act(rng.choice(seen.legal_actions))
    return seat.bet(rng.randint(1, 11))


@pytest.mark.parametrize("extra", [-1, 1])
def test_a_changed_payout_is_rejected_although_the_later_balances_agree(rounds, extra):
    for events, place in some_of_each(rounds, *SETTLEMENTS):
        with refused("VERIFICATION_FAILED", f"At event {events[place].number}, .*payout should"):
            replay(repaid(events, place, extra))


def test_a_changed_outcome_is_rejected(rounds):
    for events, place in some_of_each(rounds, "hand_settled"):
        for outcome in set(v1.Outcome.values()) - {body(events[place]).outcome}:
            with refused("VERIFICATION_FAILED", "outcome should be"):
                replay(changed(events, place, outcome=outcome))


def test_any_changed_balance_is_rejected(histories):
    kinds = [
        field.name
        for field in v1.Event.DESCRIPTOR.oneofs_by_name["kind"].fields
        if "chips" in field.message_type.fields_by_name
    ]
    for events, place in some_of_each(histories, *kinds):
        with refused("VERIFICATION_FAILED", "chips"):
            replay(changed(events, place, chips=body(events[place]).chips + 1))


@pytest.mark.parametrize(
    ("kind", "field"),
    [
        ("card_dealt", "player_id"),
        ("card_dealt", "hand_index"),
        ("card_dealt", "total"),
        ("card_dealt", "soft"),
        ("turn_started", "player_id"),
        ("turn_started", "hand_index"),
        ("action_taken", "player_id"),
        ("action_taken", "hand_index"),
        ("action_taken", "stake"),
        ("dealer_peeked", "natural"),
        ("hole_card_revealed", "total"),
        ("side_bet_settled", "spot"),
        ("side_bet_settled", "result"),
        ("side_bet_settled", "stake"),
        ("insurance_settled", "spot"),
        ("insurance_settled", "stake"),
        ("hand_settled", "spot"),
        ("hand_settled", "player_id"),
        ("hand_settled", "hand_index"),
        ("hand_settled", "stake"),
        ("round_ended", "voided"),
    ],
)
def test_any_other_changed_fact_of_a_round_is_rejected(rounds, kind, field):
    for events, place in some_of_each(rounds, kind):
        value = getattr(body(events[place]), field)
        with refused("VERIFICATION_FAILED"):
            replay(changed(events, place, **{field: other_than(value)}))


def other_than(value):
    if isinstance(value, str):
        return "p1" if value == "p0" else "p0"
    return not value if isinstance(value, bool) else value + 1


def test_an_action_that_was_not_offered_is_rejected(rounds):
    for events, place in some_of_each(rounds, "turn_started"):
        turn = body(events[place])
        decisions = [at for at in places(events, "action_taken") if at > place]
        at = next(at for at in decisions if body(events[at]).player_id == turn.player_id)
        for action in set(v1.Action.values()) - set(turn.legal_actions):
            offered = copy.deepcopy(events)
            body(offered[place]).legal_actions.append(action)
            with refused("VERIFICATION_FAILED", "should be offered"):
                replay(changed(offered, at, action=action))
            if at == place + 1:
                with refused("VERIFICATION_FAILED", "do not allow"):
                    replay(changed(events, at, action=action))


def test_a_dropped_event_is_rejected_although_the_rest_are_renumbered(histories):
    """Other kinds, such as a bet that was replaced, can be dropped to leave a true history."""
    kinds = ["player_joined", "player_left", "chips_added", "chips_removed"]
    kinds += ["round_started", "card_dealt", "turn_started", "action_taken", "dealer_peeked"]
    kinds += ["bet_returned", "hole_card_revealed", *SETTLEMENTS, "round_ended"]
    for events, place in some_of_each(histories, *kinds):
        with refused("VERIFICATION_FAILED"):
            replay(renumbered(events[:place] + events[place + 1 :]))


def played(client, stack, *actions, bet=10, side=None, **changes):
    """The history of a deleted table at which Ada played one round."""
    rules = croupier.rules("vegas", **changes)
    table = client.create_table(rules, players={"ada": 100}, stack=stack)
    table.seat("ada").bet(bet, side=side)
    for action in actions:
        table.seat("ada").act(action)
    table.delete()
    assert_checked(events := list(table.events()))
    return events


def test_a_paid_hand_rewritten_as_a_loss_is_rejected(client):
    events = played(client, "T 7 9 T", "stand")
    (place,) = places(events, "hand_settled")
    said = "outcome should be 'OUTCOME_WIN', not 'OUTCOME_LOSE'"
    with refused("VERIFICATION_FAILED", f"At event {place + 1}, HandSettled.{said}"):
        croupier.verify(repaid(events, place, -20, outcome=v1.OUTCOME_LOSE))


def test_an_extra_dealers_card_is_rejected_although_it_came_from_the_shoe(client):
    events = played(client, "T 7 9 T 4C", "stand")
    (place,) = places(events, "hand_settled")
    events = repaid(events, place, -20, outcome=v1.OUTCOME_LOSE)
    events.insert(place, v1.Event(card_dealt={"card": CARDS["4C"], "total": 21}))
    body(events[places(events, "shoe_revealed")[0]]).dealt += 1
    with refused("VERIFICATION_FAILED", "the hand of 'ada' should settle"):
        croupier.verify(renumbered(events))


def test_a_missing_dealers_card_is_rejected_although_the_shoe_agrees(client):
    events = played(client, "T 6 9 T 5", "stand")
    (place,) = places(events, "hand_settled")
    events = repaid(events, place, 20, outcome=v1.OUTCOME_WIN)
    del events[place - 1]
    body(events[places(events, "shoe_revealed")[0]]).dealt -= 1
    with refused("VERIFICATION_FAILED", "the dealer should get a card"):
        croupier.verify(renumbered(events))


@pytest.mark.parametrize(
    ("stack", "actions", "rules", "saying"),
    [
        ("T 7 9 T", "stand", {"min_bet": 11}, "outside the limits"),
        ("T 7 9 T", "stand", {"max_bet": 9}, "outside the limits"),
        ("A 7 K T", "", {"blackjack_pays": "6:5"}, "payout should be 22, not 25"),
        ("T A 9 6", "stand", {"dealer": v1.DEALER_HITS_SOFT_17}, "dealer should get a card"),
        ("T 7 2 T 5", "double", {"double_on": v1.DOUBLE_ON_TEN_TO_ELEVEN}, "should be offered"),
        ("T 7 9 T", "stand", {"hole_card": v1.HOLE_CARD_NONE}, "player_id should be 'ada'"),
    ],
)
def test_a_round_under_other_rules_is_rejected(client, stack, actions, rules, saying):
    events = played(client, stack, *actions.split())
    events[0].table_created.rules.MergeFrom(v1.Rules(**rules))
    with refused("VERIFICATION_FAILED", saying):
        croupier.verify(events)


@pytest.mark.parametrize(
    ("rule", "value", "saying"),
    [
        ("max_spots", 1, "too many spots"),
        ("bet_step", 4, "not a multiple of the step"),
        ("max_side_bet", 4, "a side bet is outside the limits"),
        ("side_bets", [], "not on offer"),
        ("side_bets", [{"name": "perfect_pairs", "pays": [25, 12, 7]}], "should be 40, not 35"),
        ("even_money", False, "stake should be 5, not 0"),
        ("double_for_less", False, "should be offered"),
        ("hole_card", v1.HOLE_CARD_UNPEEKED, "should have a turn"),
    ],
)
def test_a_round_on_two_spots_under_other_rules_is_rejected(client, rule, value, saying):
    events = played(
        client,
        "A 5S 7 K 5H A 9",
        "insure",
        "decline",
        "double",
        bet=[10, 74],
        side={"perfect_pairs": 5},
        max_spots=2,
        side_bets={"perfect_pairs": [25, 12, 6]},
        even_money=True,
        double_for_less=True,
        hole_card="peeked_aces",
    )
    events[0].table_created.rules.ClearField(rule)
    events[0].table_created.rules.MergeFrom(v1.Rules(**{rule: value}))
    with refused("VERIFICATION_FAILED", saying):
        croupier.verify(events)


@pytest.mark.parametrize(("stake", "chips"), [(0, 90), (11, 79)])
def test_a_double_for_nothing_or_for_more_is_rejected(client, stake, chips):
    events = played(client, "5 7 6 T 9", "double", double_for_less=True)
    with refused("VERIFICATION_FAILED", "should add from 1 to 10 chips"):
        croupier.verify(changed(events, *places(events, "action_taken"), stake=stake, chips=chips))


@pytest.mark.parametrize("cause", [v1.CAUSE_TIMEOUT, v1.CAUSE_LEAVING, v1.CAUSE_UNSPECIFIED])
def test_the_table_may_not_decide_for_a_player_who_has_all_the_time(client, cause):
    events = played(client, "T 7 9 T", "stand")
    with refused("VERIFICATION_FAILED", "cannot have made this decision"):
        croupier.verify(changed(events, *places(events, "action_taken"), cause=cause))


def test_a_bet_that_is_kept_from_a_player_who_leaves_is_rejected(client):
    table = client.create_table("vegas", players={"ada": 100, "bo": 100})
    table.seat("ada").bet(10)
    table.delete()
    assert_checked(events := list(table.events()))
    (place,) = places(events, "bet_returned")
    with refused("VERIFICATION_FAILED", "amount should be 10, not 9"):
        croupier.verify(changed(events, place, amount=9, chips=99))
    kept = changed(events, place + 1, chips=90)
    with refused("VERIFICATION_FAILED", "left with a stake still down"):
        croupier.verify(renumbered(kept[:place] + kept[place + 1 :]))
