"""The Go and TypeScript programs play the same round, and survive the same faults."""

import re
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import grpc
import pytest
import trustme
from google.rpc import error_details_pb2, status_pb2
from grpc_status import rpc_status

from croupier.v1 import blackjack_service_pb2 as pb
from croupier.v1.blackjack_service_pb2_grpc import BlackjackServiceStub
from tests.interop.programs import GO_PLAY, TYPESCRIPT_PLAY, run
from tests.interop.relays import breaking_relay, call_relay, resetting_relay

pytestmark = pytest.mark.interop

SERVER = [str(Path(sys.executable).with_name("croupier-server"))]

CARDS = "TH 9C 2S AD 9H"
STORY = [
    "ada bets 10",
    "ada gets TH",
    "dealer gets a hole card",
    "ada gets 2S",
    "dealer gets AD",
    "ada chooses DECLINE",
    "ada chooses HIT",
    "ada gets 9H",
    "dealer shows 9C",
    "WIN leaves ada with 110",
    "the table closes",
]


@pytest.fixture(params=[GO_PLAY, TYPESCRIPT_PLAY], ids=["go", "typescript"])
def play(request):
    return request.param


def stacking(cards):
    def create_table(request, forward, _):
        request.stack.add(code=cards)
        return forward(request)

    return create_table


@pytest.fixture(scope="module")
def stacked(address) -> Iterator[str]:
    with call_relay(address, CreateTable=stacking(CARDS)) as relay:
        yield relay


def story(result):
    assert result.returncode == 0, result.stderr
    return re.findall(r"^ *\d+  (.+)$", result.stdout, re.MULTILINE)


def test_plays_a_round_and_narrates_it(play, stacked):
    result = run(play, stacked)

    assert story(result) == STORY
    assert re.search("^Refused with NOT_ENOUGH_CHIPS: .*500", result.stdout, re.MULTILINE)
    assert "The repeated bet got the first reply and changed nothing" in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("cards", "ending"),
    [
        ("AS 9C KS 8D", "NATURAL leaves ada with 115"),
        ("TS TC 7S 8D", "LOSE leaves ada with 90"),
        ("TS TC 6S 8D KH", "BUST leaves ada with 90"),
    ],
)
def test_plays_to_any_ending(play, address, cards, ending):
    with call_relay(address, CreateTable=stacking(cards)) as relay:
        assert story(run(play, relay))[-2] == ending


def test_the_server_records_one_bet_and_the_cards_narrated(play, address):
    result = run(play, address)
    narrated = re.findall(r"gets (\w\w)$", "\n".join(story(result)), re.MULTILINE)

    table_id = re.match(r"Opened table (\w+)", result.stdout)[1]
    with grpc.insecure_channel(address) as channel:
        listed = BlackjackServiceStub(channel).ListEvents(pb.ListEventsRequest(table_id=table_id))
    assert [e.bet_placed.amount for e in listed.events if e.HasField("bet_placed")] == [10]
    assert narrated == [code for e in listed.events if (code := e.card_dealt.card.code)]


def test_notices_a_server_that_ignores_request_ids(play, address):
    def forget_the_id(request, forward, _):
        request.ClearField("request_id")
        return forward(request)

    # A natural ends the round at once, so that the second bet is legal.
    with call_relay(address, CreateTable=stacking("AS 9C KS 8D"), PlaceBet=forget_the_id) as relay:
        result = run(play, relay)

    assert (result.returncode, result.stderr) == (1, "the repeated bet was taken as a new one\n")


def test_does_not_mistake_one_reason_for_another_with_the_same_code(play, stacked):
    def bet_in_mid_round(request, forward, _):
        forward(pb.PlaceBetRequest(table_id=request.table_id, player_id=request.player_id))
        return forward(request)

    with call_relay(stacked, PlaceBet=bet_in_mid_round) as relay:
        result = run(play, relay)

    assert result.returncode == 1
    assert "round" in result.stderr
    assert "NOT_ENOUGH_CHIPS" not in result.stdout


def test_retries_each_change_whose_reply_is_lost(play, stacked):
    lost = set()

    def lose_the_first_reply(request, forward, context):
        reply = forward(request)
        if request.request_id not in lost:
            lost.add(request.request_id)
            context.abort(grpc.StatusCode.UNAVAILABLE, "The reply was lost.")
        return reply

    changes = ["CreateTable", "AddSeed", "PlaceBet", "Act", "DeleteTable"]
    with call_relay(stacked, **dict.fromkeys(changes, lose_the_first_reply)) as relay:
        assert story(run(play, relay)) == STORY

    assert len(lost) >= 5
    assert "" not in lost


def test_waits_for_a_busy_server(play, stacked):
    tries = []

    def be_busy_twice(request, forward, context):
        tries.append(request.request_id)
        if len(tries) < 3:
            status = status_pb2.Status(code=grpc.StatusCode.RESOURCE_EXHAUSTED.value[0])
            info = error_details_pb2.ErrorInfo(domain="croupier", reason="SERVER_BUSY")
            status.details.add().Pack(info)
            context.abort_with_status(rpc_status.to_status(status))
        return forward(request)

    with call_relay(stacked, CreateTable=be_busy_twice) as relay:
        assert story(run(play, relay)) == STORY

    assert tries == [tries[0]] * 3


def test_resumes_watching_after_the_last_event_received(play, stacked):
    afters = []

    def fail_every_tenth_event(request, forward, context):
        afters.append(request.after)
        for batch in forward(request):
            for event in batch.events:
                yield pb.WatchEventsResponse(events=[event])
                if event.number % 10 == 0:
                    context.abort(grpc.StatusCode.UNAVAILABLE, "The server is stopping.")

    with call_relay(stacked, WatchEvents=fail_every_tenth_event) as relay:
        result = run(play, relay)

    assert story(result) == STORY
    assert afters == [0, 10, 20]
    assert result.stderr == "Resuming after event 10\nResuming after event 20\n"


@pytest.mark.parametrize("error_code", [0, 2, 8], ids=["NO_ERROR", "INTERNAL_ERROR", "CANCEL"])
def test_resumes_a_watch_that_a_proxy_has_reset(play, stacked, error_code):
    cue, watches = "the proxy's cue", []

    def cue_the_proxy_once(request, forward, context):
        watches.append(request)
        for batch in forward(request):
            yield batch
            if len(watches) == 1:
                yield pb.WatchEventsResponse(events=[{"seed_added": {"seed": cue}}])
                context.add_callback((ended := threading.Event()).set)
                ended.wait(30)
                return

    with (
        call_relay(stacked, WatchEvents=cue_the_proxy_once) as behind,
        resetting_relay(behind, at=cue.encode(), error_code=error_code) as proxy,
    ):
        result = run(play, proxy)

    assert story(result) == STORY
    assert (len(watches), result.stderr) == (2, f"Resuming after event {watches[1].after}\n")


def test_does_not_resume_after_the_servers_own_internal_error(play, stacked):
    def fail(request, forward, context):
        status = status_pb2.Status(code=grpc.StatusCode.INTERNAL.value[0], message="It broke.")
        status.details.add().Pack(error_details_pb2.ErrorInfo(domain="croupier", reason="NEWER"))
        context.abort_with_status(rpc_status.to_status(status))

    with call_relay(stacked, WatchEvents=fail) as relay:
        result = run(play, relay)

    assert (result.returncode, "Resuming" in result.stderr) == (1, False)
    assert "It broke." in result.stderr


@pytest.mark.parametrize("reset", [False, True], ids=["closed", "reset"])
@pytest.mark.parametrize("at", [b"3:2", b"T of hearts", b"9 of hearts"])
def test_survives_a_broken_connection(play, stacked, at, reset):
    with breaking_relay(stacked, at=at, reset=reset) as (relay, broke):
        assert story(run(play, relay)) == STORY

    assert broke.is_set()


def test_gives_up_when_nothing_listens(play):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = run(play, f"127.0.0.1:{reserved.getsockname()[1]}")

    assert result.returncode == 1
    assert "refused" in result.stderr.lower()


def test_asks_for_an_address(play):
    result = run(play)

    assert result.returncode == 1
    assert re.fullmatch(r"usage: \S+ HOST:PORT\n", result.stderr)


def test_typescript_verifies_its_shoe(stacked):
    _, report = run(TYPESCRIPT_PLAY, stacked).stdout.split("Shoe 1 is partial: 5 cards seen")

    assert "The shoe is stacked" in report


def test_typescript_notices_a_server_that_swaps_its_seed(stacked):
    def swap_the_seed(request, forward, _):
        request.seed = "the house's choice"
        return forward(request)

    with call_relay(stacked, AddSeed=swap_the_seed) as relay:
        result = run(TYPESCRIPT_PLAY, relay)

    assert result.returncode == 1
    assert result.stderr.startswith("The shuffle lacks your seed")


@pytest.fixture(scope="module")
def secured(tmp_path_factory) -> Iterator[tuple[str, dict[str, str]]]:
    """The address of a server that needs TLS and a key, and the variables that let one in."""
    folder = tmp_path_factory.mktemp("secured")
    ca_file, pem, database = (str(folder / name) for name in ["ca.pem", "tls.pem", "croupier.db"])
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    key = run(SERVER, "keys", "add", "ada", "--database", database).stdout.strip()

    flags = ["--listen=127.0.0.1:0", "--database", database, "--tls-cert", pem, "--tls-key", pem]
    with subprocess.Popen([*SERVER, *flags], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
            yield address, {"CROUPIER_API_KEY": key, "CROUPIER_CA_FILE": ca_file}
        finally:
            server.terminate()


def test_plays_over_tls_with_a_key(play, secured):
    address, settings = secured

    assert story(run(play, address, **settings))[-1] == "the table closes"


def test_reports_a_wrong_key(play, secured):
    address, settings = secured
    result = run(play, address, **settings | {"CROUPIER_API_KEY": "wrong"})

    assert result.returncode == 1
    assert "unauthenticated" in result.stderr.lower()


def test_refuses_a_server_of_another_authority(play, secured, tmp_path):
    address, settings = secured
    trustme.CA().cert_pem.write_to_path(other := str(tmp_path / "other.pem"))
    result = run(play, address, **settings | {"CROUPIER_CA_FILE": other})

    assert result.returncode == 1
    assert "certificate" in result.stderr
