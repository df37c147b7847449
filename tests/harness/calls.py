"""Calls that a test starts now and collects later, with none of the SDK's retries."""

import grpc
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from croupier import v1
from tests.harness.expect import kinds

PATIENCE = 60
"""A timeout in seconds, so long that only a call which hangs will reach it."""


def new_table(client, **settings):
    return client.create_table(players={"ada": 0}, **settings)


def timed_table(client, seconds):
    """A table whose timer will stand for its one player."""
    table = new_table(client, stack="T 7 9 8", turn_timeout=seconds)
    table.seat("ada").bet()
    return table


def timer_fired(table):
    return "action_taken" in kinds(table.events())


def chips(table):
    return table.get().seats[0].chips


def adding(table, amount=1, request_id=""):
    return v1.AddChipsRequest(
        table_id=table.id, player_id="ada", amount=amount, request_id=request_id
    )


def start_adding(client, table, amount=1, request_id=""):
    return client.stubs.blackjack.AddChips.future(
        adding(table, amount, request_id), metadata=client.metadata, timeout=PATIENCE
    )


def catch_up(client):
    """Wait until the server has received this client's earlier calls.

    MakeCard is never queued, and it follows them on the same connection.
    """
    for _ in range(3):
        client.make_card()


def outcome(call):
    """Wait for a call, and return "OK", its refusal's reason, or else its gRPC status code."""
    if call.code() is grpc.StatusCode.OK:
        return "OK"
    info, status = error_details_pb2.ErrorInfo(), rpc_status.from_call(call)
    return info.reason if status and status.details[0].Unpack(info) else call.code().name


def stream_of(client, requests):
    """The replies to AddChips commands, all sent on one stream without waiting."""
    commands = (v1.StreamCommandsRequest(add_chips=request) for request in requests)
    stream = client.stubs.blackjack.StreamCommands
    return stream(commands, metadata=client.metadata, timeout=PATIENCE)


def balance(reply):
    assert reply.HasField("add_chips"), reply
    return reply.add_chips.table.seats[0].chips
