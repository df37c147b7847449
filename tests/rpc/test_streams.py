from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import grpc
import psutil
import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

import croupier
from croupier import v1
from croupier_server.rpc.wire import as_field
from tests.harness.expect import refused
from tests.harness.servers import Server


def test_commands_are_answered_in_order_and_a_refusal_leaves_the_stream_open(client):
    table = client.create_table("vegas", players={"ada": 100}, stack="T 7 9 T")
    seat = {"table_id": table.id, "player_id": "ada"}
    commands = [
        {"act": {**seat, "action": v1.ACTION_STAND}},
        {},
        {"place_bet": {**seat, "amount": 10, "request_id": "bet"}},
        {"place_bet": {**seat, "amount": 10, "request_id": "bet"}},
        {"act": {**seat, "action": v1.ACTION_STAND, "turn_token": "stale"}},
        {"act": {**seat, "action": v1.ACTION_STAND}},
        {"delete_table": {"table_id": table.id}},
    ]
    requests = (v1.StreamCommandsRequest(**command) for command in commands)
    replies = list(client.stubs.blackjack.StreamCommands(requests))
    assert [reply.error.reason or reply.WhichOneof("result") for reply in replies] == [
        *[v1.ERROR_REASON_NOT_YOUR_TURN, v1.ERROR_REASON_INVALID_REQUEST, "place_bet", "place_bet"],
        *[v1.ERROR_REASON_STALE_TURN, "act", "delete_table"],
    ]
    assert replies[4].error.code == grpc.StatusCode.ABORTED.value[0]
    assert replies[5].act.table.seats[0].chips == 110
    assert replies[2] == replies[3]
    assert table.seat("ada").bet(10, request_id="bet") == replies[2].place_bet.table


@pytest.mark.parametrize("number", [1, 15, 16, 2047, 2048, 2**29 - 1])
@pytest.mark.parametrize("size", [0, 127, 128, 20_000])
def test_a_reply_is_wrapped_whatever_its_field_number_and_size(number, size):
    wrapped = Empty.FromString(as_field(number, b"x" * size))
    assert [(one.field_number, one.data) for one in UnknownFieldSet(wrapped)] == [
        (number, b"x" * size)
    ]


def test_a_read_on_the_stream_sees_the_changes_sent_before_it_and_none_after(each_client):
    table = each_client.create_table(players={"ada": 0})
    add = v1.StreamCommandsRequest(
        add_chips={"table_id": table.id, "player_id": "ada", "amount": 1}
    )
    look = v1.StreamCommandsRequest(get_table={"table_id": table.id})
    replies = each_client.stubs.blackjack.StreamCommands(iter([*[add] * 99, look] * 6))
    seen = [one.get_table.table.seats[0].chips for one in replies if one.HasField("get_table")]
    assert seen == [99, 198, 297, 396, 495, 594]


def test_every_change_to_a_table_is_a_command():
    service = v1.CreateTableRequest.DESCRIPTOR.file.services_by_name["BlackjackService"]
    changes = {m.input_type for m in service.methods if "request_id" in m.input_type.fields_by_name}
    assert changes < {field.message_type for field in v1.StreamCommandsRequest.DESCRIPTOR.fields}


@pytest.mark.long
def test_a_watcher_that_stops_reading_costs_little_and_delays_nobody(tmp_path):
    with Server(tmp_path / "croupier.db") as server, croupier.Client(server.address) as client:
        table = client.create_table()
        seat = table.join("x" * 64)
        options = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
        with grpc.insecure_channel(server.address, options) as narrow:
            watch = narrow.unary_stream("/croupier.v1.BlackjackService/WatchEvents")
            request = v1.WatchEventsRequest(table_id=table.id).SerializeToString()
            stalled = [watch(request) for _ in range(100)]
            memory = psutil.Process(server.process.pid).memory_info
            for _ in range(300):
                seat.add_chips(1)
            before = memory().rss
            with ThreadPoolExecutor(8) as threads:
                last = max(view.last_event for view in threads.map(seat.add_chips, [1] * 4000))
            # Queueing these for each watcher would take 100 × 4,000 × 100 bytes at the least.
            assert memory().rss - before < 25_000_000
            events = (
                e for raw in stalled[0] for e in v1.WatchEventsResponse.FromString(raw).events
            )
            assert [event.number for event in islice(events, last)] == list(range(1, last + 1))


@pytest.mark.long
def test_streams_have_their_own_limit_and_leave_room_for_calls(tmp_path):
    with (
        Server(tmp_path / "croupier.db", "--max-streams", 1) as server,
        croupier.Client(server.address) as client,
        croupier.Client(server.address, timeout=1) as hasty,
    ):
        table = client.create_table()
        with closing(table.watch()) as watch:
            next(watch)
            with refused("SERVER_BUSY", "streams"):
                next(hasty.table(table.id).watch())
            with hasty.command_stream() as stream, pytest.raises(croupier.ResourceExhaustedError):
                stream.table(table.id).get()
            assert table.get().id == table.id
