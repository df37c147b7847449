"""Finding a server, and finding it again."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

import croupier
from tests.client.network import NO_PROXY, Names, Relay, serving
from tests.harness.servers import eventually


def test_calls_take_turns_among_the_addresses_of_a_name(connect, server):
    with (
        serving(Names("127.0.0.2", "127.0.0.3")) as names,
        serving(Relay(server.address, "127.0.0.2", names.port)) as one,
        serving(Relay(server.address, "127.0.0.3", names.port)) as other,
    ):
        client = connect(names.target, channel_options=NO_PROXY)
        eventually(
            lambda: client.make_card() and all(b"of spades" in r.forwarded for r in (one, other))
        )


def test_channel_options_replace_the_sdks_own(connect, server):
    client = connect(server.address, channel_options=[("grpc.max_receive_message_length", 50)])
    with pytest.raises(croupier.ResourceExhaustedError, match="larger than max"):
        client.parse_cards("AS " * 50)


@pytest.mark.long
@pytest.mark.parametrize(
    ("meanwhile", "seconds"), [(["127.0.0.2"], 0), (["127.0.0.2"], 12), ([], 20)]
)
def test_a_server_on_a_new_address_is_found_within_5_seconds(connect, server, meanwhile, seconds):
    with serving(Names("127.0.0.2")) as names, ThreadPoolExecutor() as threads:
        client = connect(names.target, channel_options=NO_PROXY, timeout=seconds + 10)
        with serving(Relay(server.address, "127.0.0.2", names.port)):
            table = client.create_table()
            watch = table.watch(after=table.get().last_event, timeout=seconds + 10)
            event = threads.submit(next, watch)
            names.hosts = meanwhile
        joining = threads.submit(table.join, "ada")
        # The outage's length is the case under test, as gRPC's backoff grows with it.
        assert not wait([joining, event], timeout=seconds).done
        with serving(Relay(server.address, "127.0.0.3", names.port)):
            names.hosts, began = ["127.0.0.3"], time.monotonic()
            joining.result()
            assert event.result().player_joined.player_id == "ada"
            assert time.monotonic() - began < 5
            watch.close()


@pytest.mark.long
def test_a_silent_connection_is_replaced_within_15_seconds(connect, server):
    with serving(Relay(server.address)) as relay, ThreadPoolExecutor() as threads:
        relayed, idle = connect(relay.address, timeout=15), connect(relay.address)
        with closing(relayed.command_stream()) as stream:
            table = stream.create_table("vegas")
            watch = relayed.table(table.id).watch(
                after=idle.table(table.id).get().last_event - 1, timeout=30
            )
            next(watch)
            relay.silence()
            began = time.monotonic()
            calls = [threads.submit(relayed.make_card), threads.submit(table.join, "ada")]
            assert next(watch).player_joined.player_id == "ada"
            assert all(call.result() for call in calls)
            assert idle.make_card(timeout=15).code == "AS"
            assert time.monotonic() - began < 15
            watch.close()
