"""Clients that arrive all at once, or that stay a long time and say little."""

import asyncio
import time

import grpc
import pytest

from croupier import v1
from tests.harness.calls import PATIENCE
from tests.harness.databases import SQLITE_THEN_POSTGRES
from tests.harness.load import Line, next_move, run
from tests.harness.servers import Server, frozen


@pytest.mark.long
@pytest.mark.parametrize("database", SQLITE_THEN_POSTGRES, indirect=True)
def test_thousands_of_watchers_that_connect_at_once_are_all_served(database):
    async def watch_together(server):
        async with Line(server.address) as line:
            (table,) = await line.new_tables(1)
            request = v1.WatchEventsRequest(table_id=table.id)
            with frozen(server.process.pid):  # so that they all reach it in the same instant
                watches = [line.stub.WatchEvents(request, timeout=PATIENCE) for _ in range(4000)]
                await asyncio.sleep(0.2)  # gRPC gives no sign of when a call has been sent
            first = await asyncio.gather(*(w.read() for w in watches), return_exceptions=True)
            assert [reply for reply in first if isinstance(reply, Exception)][:1] == []
            await line.unary(*next_move(table))
            second = await asyncio.gather(*(watch.read() for watch in watches))
            assert {reply.events[0].number for reply in second} == {table.last_event + 1}

    with Server(database) as server:
        run(watch_together(server))


@pytest.mark.long
def test_an_idle_client_may_send_keepalive_pings(server):
    """By default gRPC sends such a client away at its third ping or so."""
    options = [
        ("grpc.keepalive_time_ms", 6000),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    states = []
    with grpc.insecure_channel(server.address, options) as channel:
        grpc.channel_ready_future(channel).result(PATIENCE)
        channel.subscribe(states.append)
        time.sleep(32)  # staying connected through five pings is what is tested
        assert states == [grpc.ChannelConnectivity.READY]
        channel.unsubscribe(states.append)
