"""Each release's own server and verifier, against tables played by today's server."""

import subprocess
import sys

import pytest
from google.protobuf.json_format import MessageToDict

import croupier
from tests.harness.expect import stand_to_the_end
from tests.harness.servers import Server, clean_environment
from tests.release.checkout import RELEASES
from tests.release.test_upgrade import holds_all_of

# Each script has a table's rules, its stack, and the moves of a round and the next round's bets.
SCRIPTS = [
    (
        "vegas",
        "8 T 5 6 8 6 5 A 3 T 8 2 9 7",
        "ada:11 bo:20 cy:7 cy:insure ada:insure bo:decline ada:split ada:double cy:leave "
        "ada:split ada:hit ada:stand ada:stand bo:stand bo:5 ada:5",
    ),
    (
        "european",
        "5 9 A 6 9 K A 9 2 3 K",
        "cy:10 bo:9 ada:15 ada:insure cy:insure bo:insure ada:double bo:split bo:stand bo:stand",
    ),
]


def new_table(client, script):
    rules, stack, _ = script
    players = dict.fromkeys(("ada", "bo", "cy"), 100)
    return client.create_table(rules, stack=stack, seed=7, players=players)


def moves_of(script):
    return script[2].split()


def play(table, moves):
    """Make the moves, and give the view after each."""
    views = []
    for move in moves:
        player, what = move.split(":")
        seat = table.seat(player)
        if what == "leave":
            views.append(seat.leave().table)
        else:
            views.append(seat.bet(int(what)) if what.isdecimal() else seat.act(what))
    return [without(view, "id", "createTime") for view in views]


def history(table):
    table.delete()
    return [without(event, "time") for event in table.events()]


def without(message, *names):
    return {name: value for name, value in MessageToDict(message).items() if name not in names}


@pytest.mark.long
def test_a_round_that_a_release_left_at_any_move_finishes_as_it_would_have(
    release, request, tmp_path
):
    database, expected, unfinished = tmp_path / "croupier.db", {}, []
    with Server(database, **release) as old, croupier.Client(old.address) as client:
        for script in SCRIPTS:
            table = new_table(client, script)
            expected[script] = play(table, moves_of(script)), history(table)
            for made in range(len(moves_of(script)) + 1):
                table = new_table(client, script)
                play(table, moves_of(script)[:made])
                unfinished.append((script, made, table.id))
        old.kill()
    phases = {view["phase"] for views, _ in expected.values() for view in views}
    assert phases == {"PHASE_BETTING", "PHASE_INSURANCE", "PHASE_PLAYING"}

    # The first release lacks some fields of the second, whose replies must not change at all.
    is_first = request.node.callspec.params["release"] == RELEASES[0]
    matches = holds_all_of if is_first else list.__eq__
    with Server(database) as server, croupier.Client(server.address) as client:
        unfinished += [(script, 0, new_table(client, script).id) for script in SCRIPTS]
        for script, made, table_id in unfinished:
            table, (views, events) = client.table(table_id), expected[script]
            assert matches(views[made:], play(table, moves_of(script)[made:]))
            assert matches(events, history(table))


VERIFY = """
import sys
import croupier
from croupier.fairness import load_history

assert not hasattr(croupier.v1, "SideBetSettled")
shoes = croupier.verify(load_history(sys.stdin.read()).events)
assert len(shoes) > 2 and all(shoe.verified for shoe in shoes)
"""


@pytest.mark.long
def test_a_released_verifier_accepts_a_table_with_rules_that_it_does_not_know(release, client):
    side_bets = {"perfect_pairs": [25, 12, 6], "21+3": [9] * 5}
    changes = {"even_money": True, "double_for_less": True, "hole_card": "peeked_aces"}
    rules = croupier.rules("DD", seats=2, max_spots=3, bet_step=2, side_bets=side_bets, **changes)
    table = client.create_table(rules, stack="A 6 8 5 K 5 8 A", seed=1)
    ada = table.join("ada", 10_000)
    ada.bet([10, 20, 30], side=dict.fromkeys(side_bets, 3))
    for action in ("insure", "insure", "decline"):
        ada.act(action)
    ada.act("double", amount=4)
    ada.act("split")
    for _ in range(20):
        stand_to_the_end(ada)
        ada.bet([10, 20, 30], side={"21+3": 1})
    table.delete()
    done = subprocess.run(
        [sys.executable, "-c", VERIFY],
        input=croupier.fairness.dump_history(table.events()),
        capture_output=True,
        encoding="utf-8",
        env=clean_environment(**release),
    )
    assert done.returncode == 0, done.stderr
