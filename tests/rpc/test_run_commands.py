"""RunCommands: many of the stream's commands in one unary call."""

import json

import pytest
from google.protobuf import json_format

from croupier import steps, v1
from croupier_server.rpc.json_form import write_json
from tests.harness import heavy
from tests.harness.calls import adding, balance, chips, new_table
from tests.harness.connect import Connect
from tests.harness.expect import refused


def add(table, amount=1, request_id=""):
    return v1.StreamCommandsRequest(add_chips=adding(table, amount, request_id))


def test_commands_are_applied_and_answered_in_order_each_with_its_own_refusal(each_client):
    table, game = new_table(each_client), each_client.create_game()
    look = v1.StreamCommandsRequest(get_table={"table_id": table.id})
    play = v1.StreamCommandsRequest(make_play={"game_id": game.id, "steps": [steps.turn("stock")]})
    commands = [
        add(table, 2),
        add(table, -1),
        look,
        v1.StreamCommandsRequest(),
        play,
        add(table, 3),
    ]
    first, bad, seen, empty, played, last = each_client.run_commands(commands)
    assert (balance(first), seen.get_table.table.seats[0].chips, balance(last)) == (2, 2, 5)
    assert bad.error.reason == empty.error.reason == v1.ERROR_REASON_INVALID_REQUEST
    assert played.make_play.game == game.get()


def test_a_commands_request_id_replays_in_the_same_call_in_another_and_alone(each_client):
    table = new_table(each_client)
    first, again = each_client.run_commands([add(table, 5, "id"), add(table, 5, "id")])
    assert [first, again] == each_client.run_commands([add(table, 5, "id")]) * 2
    assert table.seat("ada").add_chips(5, request_id="id") == first.add_chips.table
    assert chips(table) == 5


def test_the_sdk_gives_each_change_its_own_request_id_and_leaves_the_callers_messages(client):
    command = add(table := new_table(client))
    assert list(map(balance, client.run_commands([command] * 100))) == list(range(1, 101))
    assert command.add_chips.request_id == ""
    ids = {entry.request_id for entry in feed_of(client, table)}
    assert len(ids - {""}) == 100


def feed_of(client, table):
    page = client.feed_page(kinds=["chips_added"])
    entries = list(page.entries)
    while page.more:
        entries += (page := client.feed_page(after=page.cursor, kinds=["chips_added"])).entries
    return [entry for entry in entries if entry.table_id == table.id]


def test_too_many_commands_are_refused_before_any_runs(client):
    table = new_table(client)
    with refused("LIMIT_EXCEEDED", "commands in a call"):
        client.run_commands([add(table)] * 101)
    assert (chips(table), client.run_commands([])) == (0, [])


def test_commands_run_over_http(server, client):
    command = json_format.MessageToDict(add(new_table(client)))
    with Connect(server.http) as caller:
        reply = caller.call("BlackjackService/RunCommands", {"commands": [command] * 50})
    results = json_format.ParseDict(reply, v1.RunCommandsResponse()).results
    assert list(map(balance, results)) == list(range(1, 51))


@pytest.mark.parametrize("plays", [0, 2])
def test_json_in_pieces_is_the_same_as_protobufs(client, plays):
    game = heavy.open_game(client, plays=plays)
    page = v1.ListGameEventsResponse(events=game.events(), next_page_token="next")
    for reply in (page, v1.GetGameResponse(game=game.get())):
        written = b"".join(write_json(type(reply), reply.SerializeToString()))
        assert json.loads(written) == json_format.MessageToDict(reply)
