"""Which refusals the clients try again."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import grpc
import pytest

import croupier
from croupier import v1
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc import errors
from tests.harness.expect import refused
from tests.harness.servers import Server


class Refuser(grpc.GenericRpcHandler):
    """A server that refuses with each of its reasons in turn. A reason of None is a success."""

    def __init__(self, reasons):
        self._reasons = list(reasons)
        self.requests = []

    def service(self, details):
        if details.method.endswith("/StreamCommands"):
            return grpc.stream_stream_rpc_method_handler(self._converse)
        return grpc.unary_stream_rpc_method_handler(self._answer)

    def _refusal(self, request):
        self.requests.append(request)
        reason = self._reasons.pop(0) if len(self._reasons) > 1 else self._reasons[0]
        return reason and Refusal(Reason[reason], "Not now.")

    def _answer(self, request, context):
        if refusal := self._refusal(request):
            context.abort_with_status(errors.status(refusal))
        yield b""

    def _converse(self, requests, context):
        for request in requests:
            refusal = self._refusal(request)
            error = refusal and errors.command_error(refusal)
            yield v1.StreamCommandsResponse(error=error).SerializeToString()


@contextmanager
def refusing(*reasons):
    refuser = Refuser(reasons)
    server = grpc.server(ThreadPoolExecutor(2), handlers=[refuser])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        yield address, refuser.requests
    finally:
        server.stop(None).wait()


def bet(client):
    client.table("t").seat("ada").bet(10)


def bet_on_a_stream(client):
    with closing(client.command_stream()) as stream:
        bet(stream)


def simulate(client):
    assert len(list(client.simulate("vegas", 1000))) == 1


def watch(client):
    list(client.table("t").watch())


@pytest.mark.parametrize(
    ("call", "reasons"),
    [
        (bet, ["SERVER_BUSY", "STORAGE_NEWER"]),
        (bet_on_a_stream, ["SERVER_BUSY", "STORAGE_NEWER"]),
        (watch, ["SERVER_BUSY", "STORAGE_NEWER"]),
        (simulate, ["SERVER_BUSY"]),
    ],
)
def test_a_passing_refusal_is_tried_again_with_the_same_request(connect, call, reasons):
    with refusing(*reasons, None) as (address, requests):
        call(connect(address))
    assert requests == requests[:1] * (len(reasons) + 1)


@pytest.mark.parametrize("call", [bet, bet_on_a_stream, watch, simulate])
@pytest.mark.parametrize("reason", ["CLUSTER_UNAVAILABLE", "QUOTA_EXCEEDED", "STORAGE_FULL"])
def test_a_refusal_that_needs_someone_to_act_is_raised_at_once(connect, call, reason):
    with refusing(reason, None) as (address, requests), refused(reason, "Not now"):
        call(connect(address))
    assert len(requests) == 1


@pytest.mark.parametrize("call", [watch, simulate])
def test_a_stream_gives_up_on_a_server_that_stays_busy(connect, call):
    with refusing("SERVER_BUSY") as (address, _), refused("SERVER_BUSY"):
        call(connect(address, timeout=0.2))


def test_busy_after_an_outage_still_says_that_the_change_may_have_been_made(connect):
    with (
        refusing("STORAGE_UNAVAILABLE", "SERVER_BUSY") as (address, _),
        pytest.raises((croupier.UnavailableError, croupier.DeadlineExceededError)) as caught,
    ):
        connect(address, timeout=0.4).deck("d").draw(request_id="mine")
    assert caught.value.request_id == "mine"


@pytest.mark.long
def test_a_command_stream_opens_when_a_real_server_has_room(connect, tmp_path):
    with Server(tmp_path / "croupier.db", "--max-streams", 1) as server:
        client = connect(server.address, timeout=60)
        table = client.create_table()
        watching = table.watch()
        next(watching)
        threading.Timer(0.2, watching.close).start()
        with closing(client.command_stream()) as stream:
            assert stream.table(table.id).get().id == table.id
