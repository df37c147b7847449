"""Every RPC that reflection lists, with no key, a stranger's key, nothing, and too much.

Each walk is made over gRPC on both stores, and over HTTP.
"""

import re
from contextlib import suppress

import grpc
import pytest
from google.protobuf import descriptor_pool, json_format, message_factory
from google.rpc import error_details_pb2
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from grpc_status import rpc_status

import croupier
from croupier import v1
from croupier_server.domain.errors import Reason
from croupier_server.rpc.errors import CODES
from croupier_server.rpc.services import SERVICES
from tests.harness.connect import Connect, ConnectError
from tests.harness.databases import STORES, new_database
from tests.harness.servers import ROOT, Server, add_key, free_port

ANSWERS_AN_EMPTY_REQUEST = re.compile(
    "Create(?!Token)|List(?!(Game)?Events)|MakeCard|ParseCards|ScoreCards|.*Requirements|WatchFeed"
    "|RunCommands|GetPublicKey"
)
OTHER_WAYS = ["postgres", "json", "proto"]
CARDS = [{"code": "AS"}]
CHART = (ROOT / "tests/rpc/chart.csv").read_text()
# What a request needs besides its ids, in order to get past the first checks.
SENSIBLE = {
    "rules": {"preset": "vegas"},
    "player_id": "ada",
    "action": "ACTION_STAND",
    "amount": 10,
    "up": {"code": "9"},
    "hand": [{"code": "T 6"}],
    "cards": CARDS,
    "hands": ["As Kd Qh Jc 9s"],
    "rounds": 10,
    "chart": {"text": CHART},
    "seed": "1",
    "pledge": "ab" * 32,
    "steps": [{"move": {"from_pile": "stock", "to_pile": "stock"}}],
}
PAST_THE_LIMIT = {
    "request_id": "x" * 129,
    **dict.fromkeys(["key", "name", "viewer"], "x" * 65),
    "note": "é" * 2049,
    "steps": SENSIBLE["steps"] * 101,
    "piles": [{"name": str(n)} for n in range(101)],
    "labels": [{"label": "wool", "count": 1001}],
    "jokers": 1001,
    "notes": [{"name": str(n), "text": ""} for n in range(33)],
    **dict.fromkeys(["unchanged_piles", "unchanged_notes"], ["stock"] * 101),
    **dict.fromkeys(["cards", "stack", "hand"], CARDS * 1001),
    **dict.fromkeys(["chips", "amount"], 10**15 + 1),
    **dict.fromkeys(["shoe", "unseen"], [42] * 10),
    "text": "AS" * 2049,
    "ranks": "A" * 1001,
    "packs": 9,
    "count": 1001,
    "hand_ids": [f"{n:032x}" for n in range(101)],
    "players": [{"player_id": str(n)} for n in range(8)],
    "requirements": [{"req_type": "ITEM_TYPE_CITY", "count": 1000}] * 700,
    "rules": {"preset": "vegas", "decks": 9},
    "chart": {"text": "x" * (256 * 1024 + 1)},
    "rounds": 10**11 + 1,
    **dict.fromkeys(["bet_timeout", "turn_timeout", "timer"], "604801s"),
}
PAST_THE_LIMIT_IN = {
    "JoinTable": {"player_id": "x" * 65},
    "AddSeed": {"seed": "x" * 65},
    "AddGameSeed": {"seed": "x" * 65, "player_id": "x" * 65},
    "PledgeSeed": {"player_id": "x" * 65},
    "CreateToken": {"player_id": "x" * 65, "ttl": "3601s"},
    "RevokeTokens": {"player_id": "x" * 65},
    "CreateGame": {"cards": ["AS"] * 1001},
    "GetIndices": {"spread": 1001},
    "Plan": {"spread": 1001, "max_indices": 501},
    "RankHands": {"hands": ["As Kd"] * 24, "board": "AS" * 1001},
    "PassCards": {"indexes": list(range(1001))},
}
EXTREMES = {
    "int32": [-(2**31), -1, 2**31 - 1],
    "int64": [-(2**63), -1, 2**63 - 1],
    "uint64": [2**64 - 1],
    "double": [float("nan"), float("inf"), -1.0],
    "string": ["\x00", "?%s'\n", "🂡" * 20_000],
    "bytes": [b"\xff\x00"],
    "enum": [-1, 99],
    "bool": [True],
}


class Walk:
    def __init__(self, server, keys):
        self.server = server
        self.keys, self.channel = keys, grpc.insecure_channel(server.address)
        self.client = croupier.Client(server.address, api_key=keys["owner"])
        reflected = ProtoReflectionDescriptorDatabase(self.channel)
        pool = descriptor_pool.DescriptorPool(reflected)
        names = [name for name in reflected.get_services() if name.startswith("croupier.")]
        self.methods = [m for name in names for m in pool.FindServiceByName(name).methods]
        assert len(self.methods) == sum(len(service.descriptor.methods) for service in SERVICES)

    def things(self):
        hand = self.client.create_hand().id
        return {
            "deck_id": self.client.create_deck().id,
            "game_id": self.client.create_game().id,
            "hand_id": hand,
            "hand_ids": [hand],
            "to_hand_id": self.client.create_hand().id,
            "table_id": self.client.create_table("vegas", players={"ada": 100}).id,
        }

    def request(self, method, fields):
        if method.name == "CreateGame" and fields.get("cards") == CARDS:
            fields = {**fields, "cards": ["AS"]}  # a game's cards are text
        if method.name in ("CreateToken", "RevokeTokens"):
            fields = {**fields, "table_id": ""}  # it takes a game or a table, and not both
        message = message_factory.GetMessageClass(method.input_type)()
        return json_format.ParseDict(fields, message, ignore_unknown_fields=True)

    def outcome(self, method, request, who="owner"):
        """OK, or the reason for a refusal, once its code and wording have been checked."""
        key = self.keys[who] if who else None
        if not (refusal := self.refusal(method, request, key)):
            return "OK"
        code, reason, message = refusal
        assert reason != "INTERNAL", (method.name, str(request)[:300])
        assert code == CODES[Reason[reason]].value[0]
        assert re.fullmatch(r".{10,600}\.", message), message
        return reason

    def refusal(self, method, request, key):
        raw = request if isinstance(request, bytes) else request.SerializeToString()
        path = f"/{method.containing_service.full_name}/{method.name}"
        metadata = [("authorization", f"Bearer {key}")] if key else []
        call = self.channel.stream_stream(path)(iter([raw]), metadata=metadata, timeout=240)
        try:
            reply = next(call)
        except grpc.RpcError as failure:
            info = error_details_pb2.ErrorInfo()
            rpc_status.from_call(failure).details[0].Unpack(info)
            return failure.code().value[0], info.reason, failure.details()
        call.cancel()
        error = v1.StreamCommandsResponse.FromString(reply * method.client_streaming).error
        reason = v1.ErrorReason.Name(error.reason).removeprefix("ERROR_REASON_")
        return error.code and (error.code, reason, error.message)


class HttpWalk(Walk):
    def __init__(self, server, keys, address, codec):
        super().__init__(server, keys)
        self.address, self.codec = address, codec
        self.methods = [method for method in self.methods if not method.client_streaming]

    def refusal(self, method, request, key):
        if not isinstance(request, bytes) and self.codec == "json":
            # A field that has been spoilt may have no JSON form. Then it goes in binary.
            with suppress(json_format.Error):
                return self._send(method, json_format.MessageToJson(request).encode(), key, "json")
        raw = request if isinstance(request, bytes) else request.SerializeToString()
        return self._send(method, raw, key, self.codec if raw is request else "proto")

    def _send(self, method, raw, key, codec):
        name = f"{method.containing_service.name}/{method.name}"
        with Connect(self.address, key, codec) as http:
            try:
                next(http.stream(name, raw)) if method.server_streaming else http.call(name, raw)
            except ConnectError as error:
                return grpc.StatusCode[error.code.upper()].value[0], error.reason, error.message
        return None


@pytest.fixture(
    scope="module",
    params=["sqlite", *(pytest.param(way, marks=pytest.mark.long) for way in OTHER_WAYS)],
)
def walk(request, tmp_path_factory):
    database, http = tmp_path_factory.mktemp("walk") / "croupier.db", f"127.0.0.1:{free_port()}"
    if request.param in STORES:
        database = new_database(request, database.parent)
    keys = {who: add_key(database, who) for who in ("owner", "stranger")}
    keys["forger"] = keys["owner"][:-1] + "x"
    with Server(database, "--http", http) as server:
        over_grpc = request.param in STORES
        walking = Walk(server, keys) if over_grpc else HttpWalk(server, keys, http, request.param)
        assert server.health() == "SERVING"  # with no key
        with walking.channel, walking.client:
            yield walking


@pytest.mark.parametrize("who", [None, "forger"])
def test_without_a_live_key(walk, who):
    assert {walk.outcome(method, b"", who) for method in walk.methods} == {"UNAUTHENTICATED"}


def test_with_another_owners_key(walk):
    things = walk.things()
    table = walk.client.table(things["table_id"]).get()
    fields = {**SENSIBLE, **things, "add_chips": {**SENSIBLE, **things}}
    for method in walk.methods:
        first = "".join(field.name for field in method.input_type.fields[:1])
        kind = "table" if method.client_streaming else first.removesuffix("_id")
        expected = f"{kind.upper()}_NOT_FOUND" if kind != first else "OK"
        request = walk.request(method, fields)
        if "Feed" in method.name:
            request.ClearField("game_id")
        assert walk.outcome(method, request, "stranger") == expected, method.name
    with croupier.Client(walk.server.address, api_key=walk.keys["stranger"]) as stranger:
        assert not stranger.feed_page(table_id=table.id).entries
    assert walk.client.table(table.id).get() == table


def test_with_an_empty_request(walk):
    for method in walk.methods:
        outcome = walk.outcome(method, b"")
        if ANSWERS_AN_EMPTY_REQUEST.match(method.name):
            assert outcome == "OK", method.name
        else:
            assert re.fullmatch("INVALID_(REQUEST|CARD|CHART|RULES)", outcome), method.name


def test_with_bytes_that_are_no_message_or_too_many(walk):
    for method in walk.methods:
        assert walk.outcome(method, b"\xff\xff\xff") == "INVALID_REQUEST"
        assert walk.outcome(method, bytes(2**20 + 1)) == "LIMIT_EXCEEDED"


def test_with_input_past_each_limit(walk):
    things, tried = walk.things(), set()
    for method in walk.methods:
        limits = PAST_THE_LIMIT | PAST_THE_LIMIT_IN.get(method.name, {})
        if method.name == "GetShoeProof":  # Its `shoe` is a number, and any may be asked for.
            del limits["shoe"]
        for name in limits.keys() & method.input_type.fields_by_name.keys():
            fields = {**SENSIBLE, **things, name: limits[name]}
            if name == "key":
                fields = {name: limits[name]}
            elif name in ("packs", "ranks", "indexes"):
                del fields["cards"]
            outcome = walk.outcome(method, walk.request(method, fields))
            assert outcome == "LIMIT_EXCEEDED", (method.name, name)
            tried.add(name)
    assert tried >= PAST_THE_LIMIT.keys()


def spoilt(message, depth=0):
    """Functions that each put an extreme value in one field of such a message, however deep."""
    for field in message.fields:
        if field.message_type and (field.message_type.GetOptions().map_entry or depth > 2):
            continue
        if field.message_type:
            for spoil in spoilt(field.message_type, depth + 1):
                yield lambda m, f=field, spoil=spoil: spoil(
                    getattr(m, f.name).add() if f.is_repeated else getattr(m, f.name)
                )
            continue
        kind = next(
            name for name in EXTREMES if getattr(field, f"TYPE_{name.upper()}") == field.type
        )
        for value in EXTREMES[kind]:
            yield (
                lambda m, f=field, value=value: (
                    getattr(m, f.name).extend([value] * 10)
                    if f.is_repeated
                    else setattr(m, f.name, value)
                )
            )


@pytest.mark.long
def test_with_an_extreme_value_in_each_field(walk):
    outcomes = set()
    for method in [method for method in walk.methods if not method.client_streaming]:
        fields = {**SENSIBLE, **walk.things()}
        for spoil in spoilt(method.input_type):
            request = walk.request(method, fields)
            spoil(request)
            outcomes.add(walk.outcome(method, request))
    assert {"OK", "INVALID_REQUEST", "LIMIT_EXCEEDED"} <= outcomes


def test_the_contract_documents_each_reason_with_its_code():
    proto = (ROOT / "proto/croupier/v1/error.proto").read_text()
    documented = re.findall(r"// ([A-Z_]+): [^=]*?ERROR_REASON_(\w+) =", proto)
    assert {name: code for code, name in documented} == {r.name: CODES[r].name for r in Reason}
