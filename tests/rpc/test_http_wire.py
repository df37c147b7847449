"""What real HTTP/1.1 and HTTP/2 clients send, beside a plain request."""

import socket
from contextlib import suppress

import pytest
from h2.errors import ErrorCodes
from h2.settings import SettingCodes
from hyperframe.frame import GoAwayFrame

import croupier
from tests.harness.connect import Connect, with_http
from tests.harness.databases import writes_held
from tests.harness.servers import eventually
from tests.harness.wire import Http2, dial, enveloped, head, is_closed, response

WATCH, STREAM = "BlackjackService/WatchEvents", "application/connect+json"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    database = tmp_path_factory.mktemp("wire") / "croupier.db"
    with with_http(database, "--metrics", "127.0.0.1:0") as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with croupier.Client(server.address) as connected:
        yield connected


def wait_for_streams(server, count):
    eventually(lambda: f"croupier_streams {count}.0" in server.metrics(), seconds=10)


def test_a_request_that_asks_to_upgrade_keeps_its_body(server):
    upgrade = {"upgrade": "h2c", "connection": "Upgrade, HTTP2-Settings", "http2_settings": ""}
    with Connect(server.http) as http:
        request = {"packs": 2, "request_id": "upgrade"}
        first, again = (http.call("DeckService/CreateDeck", request, **upgrade) for _ in range(2))
    assert (first["deck"]["size"], again) == (104, first)


def test_a_stream_that_expects_100_continue_is_told_to_go_on(server, client):
    body = enveloped({"table_id": client.create_table().id})
    with dial(server.http) as peer, peer.makefile("rb") as lines:
        peer.sendall(head(WATCH, len(body), STREAM, expect="100-continue"))
        assert lines.readline().startswith(b"HTTP/1.1 100")
        peer.sendall(body)
        assert any(b"tableCreated" in line for line in lines)


def test_a_hang_up_frees_a_watch_that_has_a_request_pipelined_behind_it(server, client):
    body = enveloped({"table_id": client.create_table().id})
    with dial(server.http) as peer:
        peer.sendall(head(WATCH, len(body), STREAM) + body + head("DeckService/ListDecks", 0))
        wait_for_streams(server, 1)
        assert not is_closed(peer)
    wait_for_streams(server, 0)


def test_pipelined_calls_are_answered_in_order(server):
    bodies = [b'{"packs": %d}' % packs for packs in (1, 2, 3)]
    calls = [head("DeckService/CreateDeck", len(body)) + body for body in bodies]
    with dial(server.http) as peer, peer.makefile("rb") as replies:
        peer.sendall(b"".join(calls) + head("DeckService/ListDecks", 0, connection="close"))
        text = replies.read()
    assert text.index(b'"size":52') < text.index(b'"size":104') < text.index(b'"size":156')


def test_a_body_that_is_declared_too_long_is_refused_from_the_headers(server):
    with dial(server.http, seconds=10) as peer:
        peer.sendall(head("DeckService/CreateDeck", 10**8))
        status, body = response(peer)
    assert (status, b"LIMIT_EXCEEDED" in body) == (400, True)


@pytest.mark.parametrize(
    "opening",
    [
        b"GET /livez HTTP/1.1\r\nhost: a\r\nconnection: upgrade\r\nupgrade: websocket\r\n"
        b"sec-websocket-version: 13\r\nsec-websocket-key: a2V5\r\n\r\n",
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes(range(256)) * 300,
        b"\x16\x03\x01 this is not plain HTTP\r\n\r\n",
    ],
    ids=["websocket", "bad frames", "tls"],
)
def test_another_protocol_is_turned_away_with_no_error_in_the_log(server, opening):
    with dial(server.http) as peer:
        with suppress(ConnectionError):
            peer.sendall(opening)
        eventually(lambda: is_closed(peer))
    assert '"error"' not in server.log


@pytest.mark.long
def test_http2_carries_many_calls_beside_a_watch_and_a_reset_frees_its_slot(server, client):
    table = client.create_table()
    with Http2(server.http) as http:
        watch = http.start(WATCH, enveloped({"table_id": table.id}), STREAM)
        for _ in range(1010):  # Hypercorn's own limit is a thousand.
            assert http.call("DeckService/Nothing", {})[0] == 404
        assert http.call("DeckService/CreateDeck", {"packs": 2})[1]["deck"]["size"] == 104
        table.join("ada")
        http.read_until(lambda: b"playerJoined" in http.bodies[watch])
        http.h2.reset_stream(watch)
        http.flush()
        wait_for_streams(server, 0)


@pytest.mark.long
def test_data_that_follows_a_refusal_leaves_the_http2_connection_open(server):
    with Http2(server.http) as http:
        refused = http.start("DeckService/Nothing")
        http.h2.send_data(refused, b"{")
        http.h2.send_data(refused, b"}")
        http.h2.reset_stream(refused)
        late = http.start("DeckService/Nothing")
        http.h2.send_data(late, b"{}", end_stream=True)
        held_back = http.h2.data_to_send()
        http.read_until(lambda: late in http.ended)
        http.peer.sendall(held_back)
        assert http.call("DeckService/ListDecks", {})[0] == 200


def test_a_watch_waits_for_a_shut_window_and_outlives_its_callers_goaway(server, client):
    table = client.create_table()
    with Http2(server.http) as http:
        http.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 0})
        watch = http.start(WATCH, enveloped({"table_id": table.id}), STREAM)
        http.peer.sendall(GoAwayFrame().serialize())
        http.read_until(lambda: watch in http.headers)
        table.delete()
        client.create_deck()
        assert "croupier_streams 1.0" in server.metrics()  # Nothing was queued on its behalf.
        http.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 2**16})
        http.flush()
        http.read_until(lambda: watch in http.ended)
    assert b"tableDeleted" in http.bodies[watch]


@pytest.mark.parametrize(
    ("sent", "statuses"),
    [
        (b"GET /readyz HTTP/1.1\r\nhost: a\r\n\r\n", [200]),
        (b"GET /readyz HTTP/1.0\r\n\r\n", [200]),
        (3 * (head("DeckService/CreateDeck", 2) + b"{}"), [200, 200, 200]),
        (head("DeckService/CreateDeck", 2) + b"{", [400]),
        (b"", []),
    ],
    ids=["a probe", "HTTP/1.0", "pipelined calls", "half a body", "nothing"],
)
def test_what_came_before_a_half_close_is_answered(server, sent, statuses):
    with dial(server.http, seconds=8) as peer, peer.makefile("rb") as replies:
        peer.sendall(sent)
        peer.shutdown(socket.SHUT_WR)
        before, *responses = replies.read().split(b"HTTP/1.1 ")
    assert (before, [int(one[:3]) for one in responses]) == (b"", statuses)


def test_a_slow_call_outlives_a_half_close(server):
    with dial(server.http) as peer:
        with writes_held(server.database):
            peer.sendall(head("DeckService/CreateDeck", 2) + b"{}")
            peer.shutdown(socket.SHUT_WR)
            assert peer.recv(1, socket.MSG_PEEK)  # The server checks that its caller is there.
        assert response(peer)[0] == 200


def test_a_watch_outlives_a_half_close(server, client):
    table = client.create_table()
    body = enveloped({"table_id": table.id})
    with dial(server.http) as peer, Http2(server.http) as http:
        peer.sendall(head(WATCH, len(body), STREAM) + body)
        watch = http.start(WATCH, body, STREAM)
        http.read_until(lambda: http.bodies[watch])
        eventually(lambda: b"tableCreated" in peer.recv(2**16, socket.MSG_PEEK))
        for caller in (peer, http.peer):
            caller.shutdown(socket.SHUT_WR)
        http.read_until(lambda: http.told_to_go)
        table.delete()
        http.read_until(lambda: watch in http.ended)
        assert b"tableDeleted" in http.bodies[watch]
        assert b"tableDeleted" in response(peer)[1]


@pytest.mark.parametrize("version", [b"HTTP/1.0", b"HTTP/1.1"])
def test_a_hang_up_frees_a_watch_that_has_read_everything(server, client, version):
    body = enveloped({"table_id": client.create_table().id})
    with dial(server.http) as peer:
        peer.sendall(head(WATCH, len(body), STREAM).replace(b"HTTP/1.1", version) + body)
        while b"tableCreated" not in peer.recv(2**16):
            pass
    wait_for_streams(server, 0)


@pytest.mark.parametrize(
    ("target", "host", "status"),
    [
        ("http://localhost:80/croupier.v1.DeckService/ListDecks?a=b", "elsewhere.test", 200),
        ("HTTPS://[::1]/croupier.v1.DeckService/ListDecks", "localhost", 200),
        ("http://elsewhere.test/croupier.v1.DeckService/ListDecks", "localhost", 401),
        ("http://localhost?/readyz", "localhost", 404),
    ],
)
def test_an_absolute_target_gives_the_path_and_the_host(server, target, host, status):
    with dial(server.http) as peer:
        peer.sendall(head("?", 0, host=host).replace(b"/croupier.v1.?", target.encode()))
        assert response(peer)[0] == status


@pytest.mark.long
def test_an_http2_request_that_is_answered_early_is_reset_with_no_error(server):
    with Http2(server.http) as http:
        unfinished = http.start("DeckService/Nothing")
        http.read_until(lambda: unfinished in http.reset)
    assert (http.ended, http.reset) == ({unfinished}, {unfinished: ErrorCodes.NO_ERROR})


@pytest.mark.long
def test_an_idle_http2_connection_is_told_to_go_before_it_is_closed(server):
    with Http2(server.http) as http:
        http.read_until(lambda: http.told_to_go)
        eventually(lambda: is_closed(http.peer))


@pytest.mark.parametrize(
    ("verb", "host", "expected"),
    [("GET", "localhost", (405, "POST", None)), ("POST", "elsewhere.test", (401, None, "Bearer"))],
)
def test_a_refusal_has_the_header_that_its_status_requires(server, verb, host, expected):
    with Connect(server.http) as http:
        http.connection.request(verb, "/croupier.v1.DeckService/ListDecks", headers={"host": host})
        reply = http.connection.getresponse()
    assert (reply.status, reply.headers["allow"], reply.headers["www-authenticate"]) == expected
