"""One call's timeout and metadata, and what threads may do to each other's calls."""

import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import croupier
from tests.client.network import Relay, serving
from tests.harness.expect import refused
from tests.harness.servers import Server, add_key, eventually


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    """A server with room for one stream, and two owners' keys."""
    database = tmp_path_factory.mktemp("keyed") / "croupier.db"
    keys = [add_key(database, owner) for owner in ("us", "them")]
    with Server(database, "--max-streams", 1) as server:
        yield server.address, *keys


def test_a_calls_metadata_goes_with_the_key_or_in_its_place(connect, keyed):
    address, ours, their_key = keyed
    theirs = {"Authorization": f"Bearer {their_key}"}
    with serving(Relay(address)) as relay:
        client = connect(relay.address, api_key=ours)
        table = client.create_table(metadata=[("x-trace", "~~~~"), ("x-raw-bin", b"\0")])
        assert b"~~~~" in relay.forwarded
        assert list(client.list_tables(metadata=theirs)) == []
        with refused("TABLE_NOT_FOUND"):
            next(table.watch(metadata=theirs))
        with closing(client.command_stream()) as stream, refused("TABLE_NOT_FOUND"):
            stream.table(table.id).get(metadata=theirs)
        assert table.get().id == table.id


def test_a_calls_timeout_replaces_the_clients(connect, server):
    with serving(Relay(server.address)) as relay:
        client = connect(relay.address, timeout=10**4, analysis_timeout=10**4)
        table = client.create_table(timeout=float("inf"))
        with pytest.raises(croupier.DeadlineExceededError):
            list(table.watch(timeout=0.05))
        relay.silence()
        with closing(client.command_stream()) as stream:
            for call in (
                table.get,
                stream.create_table,
                client.house_edge,
                lambda timeout: list(client.list_decks(timeout=timeout)),
                lambda timeout: list(client.simulate("vegas", 10, timeout=timeout)),
            ):
                with pytest.raises(croupier.DeadlineExceededError):
                    call(timeout=0.05)


def test_a_command_that_queues_behind_another_keeps_its_own_deadline(connect, server):
    with serving(Relay(server.address)) as relay, ThreadPoolExecutor() as threads:
        patient = {"grpc.http2.ping_timeout_ms": 10**6, "grpc.keepalive_time_ms": 10**6}
        with closing(connect(relay.address, channel_options=patient).command_stream()) as stream:
            table = stream.create_table()
            relay.silence()
            ahead = threads.submit(table.get, timeout=120)
            eventually(lambda: table.id.encode() in relay.dropped)
            for behind in [threads.submit(table.get, timeout=0.1) for _ in range(3)]:
                assert isinstance(behind.exception(30), croupier.DeadlineExceededError)
            assert not ahead.done()
        assert "closed" in str(ahead.exception(30))


def waits_for(thread):
    """Whether a thread is blocked on a "reply" from gRPC, or in a "pause" of the SDK's own."""
    stack = traceback.extract_stack(sys._current_frames()[thread.ident])
    if stack[-1].name != "wait":
        return None
    return "reply" if any("/grpc/" in frame.filename for frame in stack) else "pause"


@pytest.mark.parametrize("reconnecting", [False, True])
def test_a_watch_can_be_closed_from_another_thread(server, reconnecting):
    with (
        serving(Relay(server.address)) as relay,
        croupier.Client(relay.address) as client,
        ThreadPoolExecutor(max_workers=1) as threads,
        closing(client.create_table().watch()) as watch,
    ):
        reader, seen = threads.submit(threading.current_thread).result(), []
        reading = threads.submit(lambda: [seen.append(event) for event in watch])
        eventually(lambda: len(seen) == 2)
        if reconnecting:
            relay.shutdown()
            relay.server_close()
        eventually(lambda: waits_for(reader) == ("pause" if reconnecting else "reply"))
        watch.close()
        assert len(reading.result(30)) == 2
        assert list(watch) == []


def test_a_watch_that_is_closed_or_dropped_gives_its_stream_back(keyed):
    address, key, _ = keyed
    with croupier.Client(address, api_key=key, timeout=30) as client:
        table = client.create_table()
        closed = table.watch()
        next(closed)
        closed.close()
        assert [next(table.watch()).number for _ in range(2)] == [1, 1]
