"""PostgreSQL goes silent, wholly or in part, while its connections stay up."""

import time

import pytest

import croupier
from croupier import v1
from tests.harness.calls import PATIENCE, catch_up, chips, new_table, outcome, start_adding
from tests.harness.databases import execute
from tests.harness.relays import listen_relay
from tests.harness.servers import Server, eventually

GRACE_SECONDS = 5


@pytest.mark.long
def test_a_server_stops_within_its_grace_period_while_postgres_is_frozen(postgres):
    with Server(postgres.new_database()) as server, croupier.Client(server.address) as client:
        table = new_table(client)
        with postgres.frozen():
            read = client.stubs.blackjack.GetTable.future(v1.GetTableRequest(table_id=table.id))
            calls = [start_adding(client, table), read]
            catch_up(client)
            server.process.terminate()
            assert server.process.wait(GRACE_SECONDS + 3) == 0
            assert {call.code().name for call in calls} == {"UNAVAILABLE"}


@pytest.mark.long
def test_calls_are_refused_while_postgres_is_frozen_and_resume_when_it_thaws(postgres):
    with Server(postgres.new_database()) as server, croupier.Client(server.address) as client:
        table = new_table(client)
        with postgres.frozen():
            began = time.monotonic()
            read = client.stubs.blackjack.GetTable.future(
                v1.GetTableRequest(table_id=table.id), timeout=PATIENCE
            )
            calls = [start_adding(client, table, 1, str(number)) for number in range(300)]
            assert {outcome(call) for call in [read, *calls]} == {"STORAGE_UNAVAILABLE"}
            assert time.monotonic() - began < 25
            eventually(lambda: server.health() == "NOT_SERVING")
        eventually(lambda: server.health() == "SERVING")
        for number in range(300):
            table.seat("ada").add_chips(1, request_id=str(number))
        assert chips(table) == 300


@pytest.fixture
def deaf_replica(postgres):
    """A table moved by one server, and a watcher on another whose LISTEN has just stalled."""
    url, direct = postgres.new_database(), f"127.0.0.1:{postgres.port}"
    with (
        listen_relay(direct) as (relay, stalling),
        Server(url) as mover,
        Server(url.replace(direct, relay)) as deaf,
        croupier.Client(mover.address) as moving,
        croupier.Client(deaf.address) as watching,
    ):
        table = new_table(moving)
        request = v1.WatchEventsRequest(table_id=table.id)
        replies = watching.stubs.blackjack.WatchEvents(request, timeout=PATIENCE)
        next(replies)
        balances = (event.chips_added.chips for reply in replies for event in reply.events)
        table.seat("ada").add_chips(1)
        assert next(balances) == 1
        stalling.set()
        yield deaf, stalling, table.seat("ada"), balances


def warnings(server):
    return [entry["message"] for entry in server.log_entries if entry["level"] == "warning"]


@pytest.mark.long
def test_watchers_catch_up_when_only_the_listening_connection_stalls(deaf_replica):
    deaf, _, seat, balances = deaf_replica
    seat.add_chips(1)
    assert next(balances) == 2
    assert deaf.health() == "SERVING"


@pytest.mark.long
def test_a_stalled_listening_connection_is_logged_and_replaced(deaf_replica):
    deaf, stalling, seat, balances = deaf_replica
    listeners = "SELECT pid FROM pg_stat_activity WHERE application_name = 'croupier-listener'"
    before = set(execute(deaf.database, listeners))
    for balance in (2, 3, 4):
        seat.add_chips(1)
        assert next(balances) == balance
    eventually(lambda: any("listen" in message.lower() for message in warnings(deaf)))
    stalling.clear()
    eventually(lambda: set(execute(deaf.database, listeners)) - before)
    seat.add_chips(1)
    assert (next(balances), deaf.health()) == (5, "SERVING")
