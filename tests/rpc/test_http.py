"""The Connect protocol. test_every_rpc.py also walks every method over it."""

import gzip
import json
import sqlite3
import subprocess
import urllib.request
from contextlib import closing

import grpc
import pytest
from grpc_reflection.v1alpha import reflection_pb2

import croupier
from croupier import v1
from tests.harness.connect import Connect, ConnectError, with_http
from tests.harness.servers import BIN, ROOT, add_key, eventually, run


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    database = tmp_path_factory.mktemp("http") / "croupier.db"
    with with_http(database, "--log-level", "debug", "--metrics", "127.0.0.1:0") as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with croupier.Client(server.address) as connected:
        yield connected


@pytest.fixture
def http(server):
    with Connect(server.http) as connected:
        yield connected


def failure(call, *arguments, **headers):
    with pytest.raises(ConnectError) as caught:
        list(call(*arguments, **headers))
    return caught.value


def get(address, path, **headers):
    with Connect(address) as http:
        http.connection.request("GET", path, headers=headers)
        response = http.connection.getresponse()
        return response.status, response.read()


def metrics(server):
    address = next(entry["metrics"] for entry in server.log_entries if "metrics" in entry)
    with urllib.request.urlopen(f"http://{address}") as page:
        return page.read().decode()


def test_a_request_id_used_over_grpc_replays_over_http_in_json_and_binary(server, client, http):
    request = v1.DrawCardsRequest(deck_id=client.create_deck().id, count=2, request_id="once")
    first = client.stubs.deck.DrawCards(request)
    fields = {"requestId": "once", "count": 2, "deck_id": request.deck_id}
    again = http.call("DeckService/DrawCards", fields)
    assert [card["code"] for card in again["cards"]] == [card.code for card in first.cards]
    with Connect(server.http, codec="proto") as binary:
        reply = binary.call("DeckService/DrawCards", request.SerializeToString())
    assert v1.DrawCardsResponse.FromString(reply) == first
    assert client.deck(request.deck_id).get().remaining == 50


def buf_curl(server, method, fields):
    url = f"http://{server.http}/croupier.v1.{method}"
    command = [BIN / "buf", "curl", "--schema", ROOT / "proto", "-d", json.dumps(fields), url]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.long
def test_buf_curl_makes_a_call_reads_a_reason_and_follows_a_watch(server, client):
    made = buf_curl(server, "BlackjackService/CreateTable", {}).communicate()[0]
    table = client.table(json.loads(made)["table"]["id"])
    refusal = buf_curl(server, "BlackjackService/DealRound", {"table_id": table.id})
    error = json.loads(refusal.communicate()[0])
    assert (error["code"], error["details"][0]["debug"]["reason"]) == (
        "failed_precondition",
        "NO_BETS",
    )
    watch = buf_curl(server, "BlackjackService/WatchEvents", {"table_id": table.id})
    assert any("tableCreated" in line for line in watch.stdout)
    table.join("ada")
    assert any("playerJoined" in line for line in watch.stdout)
    table.delete()
    assert ("tableDeleted" in watch.stdout.read(), watch.wait(30)) == (True, 0)


@pytest.mark.parametrize(
    ("body", "reason", "saying"),
    [
        (b"{", "INVALID_REQUEST", "not a valid CreateDeckRequest"),
        (b"[]", "INVALID_REQUEST", "must be an object"),
        (b'{"pakcs": 2}', "INVALID_REQUEST", "pakcs"),
        (b'{"packs": "two"}', "INVALID_REQUEST", "packs"),
        (b'{"cards": [3]}', "INVALID_REQUEST", "cards"),
        (b'{"key": "\\ud800"}', "INVALID_REQUEST", "not a valid"),
        (b'{"key": "\xff"}', "INVALID_REQUEST", "not a valid"),
        (b'{"packs": 1e999}', "INVALID_REQUEST", "not a valid"),
        (b'{"packs": 2, "packs": 1}', "INVALID_REQUEST", '"packs" is given twice'),
        (b'{"request_id": "a", "requestId": ""}', "INVALID_REQUEST", '"request_id" is given twice'),
        (b'{"cards": [{"code": "AS", "code": "2S"}]}', "INVALID_REQUEST", '"code" is given twice'),
        (b'{"key":' + b"[" * 30_000 + b"]" * 30_000 + b"}", "INVALID_REQUEST", "not a valid"),
        (b'{"cards": [' + b"{}," * 300_000 + b"{}]}", "LIMIT_EXCEEDED", "values in a JSON"),
        (b" " * 2**21, "LIMIT_EXCEEDED", "bytes in a message"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_json_is_refused_with_its_cause(http, body, reason, saying):
    error = failure(http.call, "DeckService/CreateDeck", body)
    assert (error.status, error.reason, saying in error.message) == (400, reason, True)


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("DeckService/Nothing", {}, 404),
        ("BlackjackService/StreamCommands", {}, 404),
        ("BlackjackService/WatchEvents", {}, 415),
        ("DeckService/CreateDeck", {"content_type": "text/plain"}, 415),
        ("DeckService/CreateDeck", {"content_encoding": "br"}, 501),
        ("DeckService/CreateDeck", {"content_encoding": "gzip"}, 400),
        ("DeckService/CreateDeck", {"connect_timeout_ms": "soon"}, 400),
    ],
)
def test_what_the_protocol_does_not_allow_has_its_status(http, method, headers, status):
    assert failure(http.call, method, {}, **headers).status == status


def test_a_request_may_be_in_gzip_within_the_same_limit(http):
    def send(body):
        return http.call("DeckService/CreateDeck", gzip.compress(body), content_encoding="gzip")

    assert send(b'{"packs": 2}')["deck"]["size"] == 104
    assert failure(send, b" " * 10**7).reason == "LIMIT_EXCEEDED"


@pytest.mark.parametrize(
    "body",
    [
        gzip.compress(b"\x08\x02") + gzip.compress(b"\x08\x03"),
        gzip.compress(b"\x08\x02")[:-8],
        gzip.compress(b"\x08\x02")[:10],
    ],
    ids=["two members", "no checksum", "only a header"],
)
def test_gzip_that_is_not_one_whole_member_is_refused(server, body):
    with Connect(server.http, codec="proto") as http:
        error = failure(http.call, "DeckService/CreateDeck", body, content_encoding="gzip")
    assert (error.reason, "one whole gzip member" in error.message) == ("INVALID_REQUEST", True)


def test_a_key_of_a_map_may_not_be_given_twice_either(http):
    body = b'{"board": {"nodeLists": {"N1": {}, "%s": {}}}}'
    check = "RequirementService/CheckRequirements"
    assert '"N1" is given twice' in failure(http.call, check, body % b"N1").message
    assert http.call(check, body % b"N2") == {"met": True}


def test_a_stream_in_an_unknown_encoding_ends_with_the_encodings_that_are_known(http):
    watch = http.stream("FeedService/WatchFeed", {}, connect_content_encoding="br")
    error = failure(list, watch)
    assert (error.status, error.code, "gzip" in error.message) == (200, "unimplemented", True)


def test_a_web_page_gets_no_cors_headers_and_no_answer_under_its_own_name(server, http):
    for host in ("localhost", "localhost:80", "127.0.0.9:1", "[::1]:8080"):
        http.call("DeckService/ListDecks", {}, host=host, origin="http://page.example")
        assert not any("access-control" in name.lower() for name in http.last_response.headers)
    for host in (
        "page.example",
        "localhost.page.example",
        "127.0.0.1.page.example",
        "",
        "[",
        "a@::1",
    ):
        assert failure(http.call, "DeckService/ListDecks", {}, host=host).status == 401
    assert get(server.http, "/croupier.v1.DeckService/ListDecks")[0] == 405
    for path in ("/livez", "/readyz"):
        assert get(server.http, path, host="page.example") == (200, b"ok\n")


@pytest.mark.parametrize("flag", [None, "--allow-anonymous"])
@pytest.mark.long
def test_any_host_is_answered_with_keys_or_by_choice(tmp_path, flag):
    database = tmp_path / "croupier.db"
    key = None if flag else add_key(database, "acme")
    with with_http(database, *filter(None, [flag])) as server, Connect(server.http, key) as http:
        assert http.call("DeckService/ListDecks", {}, host="cards.example") == {}
        assert get(server.http, "/readyz")[0] == 200


@pytest.mark.long
def test_http_beyond_loopback_needs_keys_and_a_taken_port_is_one_line(server, tmp_path):
    for address, saying in [("0.0.0.0:0", "no API keys"), (server.http, "another with --http")]:
        flags = ["--listen", "127.0.0.1:0", "--http", address, "--database", tmp_path / "c.db"]
        refusal = run("croupier-server", *flags)
        assert (refusal.returncode, len(refusal.stderr.splitlines())) == (1, 1)
        assert saying in refusal.stderr


def test_a_call_whose_deadline_passes_or_whose_caller_hangs_up_is_dropped(server, client, http):
    deck, watched = client.create_deck(), {"table_id": client.create_table().id}
    with closing(sqlite3.connect(server.database, isolation_level=None)) as rival:
        rival.execute("BEGIN IMMEDIATE")
        late = failure(
            http.call, "DeckService/DrawCards", {"deck_id": deck.id}, connect_timeout_ms="50"
        )
    assert (late.status, late.code) == (504, "deadline_exceeded")
    assert deck.shuffle().remaining == 52
    with Connect(server.http) as watcher:
        next(watcher.stream("BlackjackService/WatchEvents", watched))
        assert "croupier_streams 1.0" in metrics(server)
        watcher.last_response.close()
    eventually(lambda: "croupier_streams 0.0" in metrics(server))


def test_a_call_is_counted_and_logged_with_its_trace_request_id_and_target(server, client, http):
    deck, traces = client.create_deck(), ["1" * 32, "2" * 32]
    grpc_trace, http_trace = (f"00-{trace}-b7ad6b7169203331-01" for trace in traces)
    request = v1.CutDeckRequest(deck_id=deck.id, request_id="cut")
    client.stubs.deck.CutDeck(request, metadata=[("traceparent", grpc_trace)])
    fields = {"deck_id": deck.id, "request_id": "cut"}
    http.call("DeckService/CutDeck", fields, traceparent=http_trace)
    lines = [entry for entry in server.log_entries if entry.get("method") == "CutDeck"]
    assert [(one["trace_id"], one["request_id"], one["target"]) for one in lines] == [
        (trace, "cut", deck.id) for trace in traces
    ]
    assert 'croupier_calls_total{code="OK",method="CutDeck",reason=""} 2.0' in metrics(server)


def test_stopping_ends_a_watch_with_its_reason_and_health_then_fails(tmp_path):
    with with_http(tmp_path / "croupier.db") as server, Connect(server.http) as http:
        table = http.call("BlackjackService/CreateTable", {})["table"]
        watch = http.stream("BlackjackService/WatchEvents", {"table_id": table["id"]})
        next(watch)
        assert run("croupier-server", "health", CROUPIER_HTTP=server.http).returncode == 0
        assert server.stop() == 0
        assert failure(list, watch).reason == "SHUTTING_DOWN"
        assert run("croupier-server", "health", CROUPIER_HTTP=server.http).returncode == 1


@pytest.mark.long
def test_readiness_follows_the_database_and_liveness_does_not(postgres):
    url = postgres.new_database()
    name, others = url.rpartition("/")[2], url.rpartition("/")[0] + "/postgres"
    with with_http(url) as server:
        postgres.execute(others, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        ending = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
        postgres.execute(others, ending)
        eventually(lambda: get(server.http, "/readyz")[0] == 503)
        assert get(server.http, "/livez")[0] == 200


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_is_served_in_both_versions(server, version):
    name = f"grpc.reflection.{version}.ServerReflection"
    asks = [{"list_services": ""}, {"file_containing_symbol": name}]
    with grpc.insecure_channel(server.address) as channel:
        listed, described = channel.stream_stream(
            f"/{name}/ServerReflectionInfo",
            reflection_pb2.ServerReflectionRequest.SerializeToString,
            reflection_pb2.ServerReflectionResponse.FromString,
        )(reflection_pb2.ServerReflectionRequest(**ask) for ask in asks)
    services = {service.name for service in listed.list_services_response.service}
    assert services > {name, "croupier.v1.DeckService"}
    assert described.file_descriptor_response.file_descriptor_proto
