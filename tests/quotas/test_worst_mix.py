"""One owner sends the worst legal request of every RPC, at random and at once, over both ports."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import pytest
from google.protobuf import json_format

import croupier
from croupier import EVERYONE, steps
from croupier_server.domain.cards.card import PACK
from croupier_server.rpc.services import SERVICES
from tests.harness import heavy
from tests.harness.calls import PATIENCE, new_table, outcome
from tests.harness.connect import Connect, ConnectError
from tests.harness.servers import ROOT, Server, add_key, free_port

METHODS = [method for service in SERVICES for method in service.methods.values()]
CALLERS, CALLS_OF_EACH = 24, 3
DEADLINE_SECONDS = 3
ILLEGAL = {"INVALID_REQUEST", "LIMIT_EXCEEDED", "INVALID_CARD", "INVALID_CHART", "INVALID_RULES"}

NAME = "🂠" * 64
CARDS = [{"code": "AS"}] * 1000
PLAYERS = [{"player_id": f"{seat}{NAME[1:]}", "name": NAME, "chips": 10**15} for seat in range(7)]
CHART = {"text": (ROOT / "tests/rpc/chart.csv").read_text() + "# a note\n" * 9000}
REQUIREMENTS = [{"req_type": "ITEM_TYPE_CITY", "count": 2**31 - 1, "at_coord_list": "N1"}] * 100
NODES = list(range(1000))


def as_dicts(*messages):
    return list(map(json_format.MessageToDict, messages))


PILES = as_dicts(*(steps.set_pile(*pile).set_pile for pile in heavy.MANY_PILES.items()))
PLAY = {"steps": as_dicts(*heavy.SHOW_IT_SEVEN_TIMES), "note": "x" * 4096}


def worst_fields(client):
    """The worst value for each field that has one, by its name, and then by method."""
    table, game = heavy.long_table(client), heavy.open_game(client, 1000, plays=5)
    labelled = client.create_game(labels=heavy.LONG_LABELS, piles={"stock": EVERYONE})
    deck, hands = client.create_deck(packs=8), [client.create_hand().id for _ in range(100)]
    deck.deal(hands, count=4)
    for _ in range(100):
        client.create_game(piles=heavy.MANY_PILES)
    by_name = {
        "table_id": table.id,
        "game_id": game.id,
        "deck_id": deck.id,
        "hand_id": hands[0],
        "to_hand_id": hands[1],
        "hand_ids": hands,
        "player_id": "ada",
        "action": "ACTION_STAND",
        "page_size": 1000,
        "rules": {"preset": "vegas", "decks": 8},
        "hand": [{"code": "2 2"}],
        "up": {"code": "2"},
        "card": CARDS[0],
        "chart": CHART,
        "rounds": 10**11,
        "requirements": REQUIREMENTS,
    }
    by_method = {
        "CreateTable": {"players": PLAYERS, "stack": [{"code": "A 2 3 4 5 6 7 8 9"}] * 32},
        "PlaceBet": {"amount": 10},
        "AddChips": {"amount": 10},
        "RemoveChips": {"amount": 10},
        "JoinTable": PLAYERS[0],
        "LeaveTable": {"player_id": PLAYERS[0]["player_id"]},
        "AddSeed": {"seed": NAME, "commitment": "stale"},
        "AddGameSeed": {"seed": NAME, "commitment": "stale"},
        "PledgeSeed": {"pledge": "ab" * 32, "commitment": "stale"},
        "CreateToken": {"table_id": "", "player_id": NAME},
        "RevokeTokens": {"table_id": "", "player_id": NAME},
        "ListFeed": {"table_id": "", "game_id": ""},
        "WatchFeed": {"table_id": "", "game_id": ""},
        "DeleteTable": {"table_id": heavy.long_table(client).id},
        "DeleteDeck": {"deck_id": client.create_deck(cards=["AS"] * 1000).id},
        "DeleteHand": {"hand_id": client.create_hand().id},
        "DeleteGame": {"game_id": heavy.open_game(client, 1000, plays=1).id},
        "CreateDeck": {"cards": CARDS},
        "ReturnCards": {"cards": CARDS},
        "PassCards": {"cards": CARDS},
        "ScoreCards": {"cards": CARDS},
        "RankHands": {
            "hands": [" ".join(PACK[start : start + 6]) for start in range(5, 47, 6)],
            "board": " ".join(PACK[:5]),
            "game": "POKER_GAME_OMAHA",
        },
        "ParseCards": {"text": "ace of spades".ljust(65) * 1000},
        "ParseRequirements": {"text": ",".join(["2147483647C@N1"] * 100)},
        "CheckRequirements": {
            "player": {"cities": NODES, "settlements": [1000 + node for node in NODES]},
            "board": {"ports": NODES, "node_lists": {f"N{n}": {"nodes": NODES} for n in range(32)}},
        },
        "CreateGame": {"labels": [{"label": one} for one in heavy.LONG_LABELS], "piles": PILES},
        "GetGame": {"game_id": labelled.id},
        "GetDealProof": {"deal": 1},
        "GetShoeProof": {"shoe": 1},
        "MakePlay": PLAY,
        "RunCommands": {
            "commands": [{"get_game": {"game_id": labelled.id}}] * 90
            + [{"make_play": {"game_id": game.id, **PLAY}}] * 10
        },
    }
    return by_name, by_method


def worst_requests(client):
    by_name, by_method = worst_fields(client)
    for method in METHODS:
        names = method.descriptor.input_type.fields_by_name.keys() & by_name.keys()
        fields = {name: by_name[name] for name in names} | by_method.get(method.descriptor.name, {})
        request = json_format.ParseDict(fields, method.request_type())
        yield over_grpc, method, request.SerializeToString()
        yield over_http, method, json.dumps(fields).encode()


def over_grpc(server, key, method, request):
    options = [("grpc.max_receive_message_length", -1), ("grpc.use_local_subchannel_pool", 1)]
    settings = {"metadata": [("authorization", f"Bearer {key}")], "timeout": DEADLINE_SECONDS}
    with grpc.insecure_channel(server.address, options) as channel:
        if not method.descriptor.server_streaming:
            unary = channel.unary_unary(method.path)
            return outcome(unary.future(request, **settings))
        replies = channel.unary_stream(method.path)(request, **settings)
        with suppress(grpc.RpcError):
            for _ in replies:
                pass
        return outcome(replies)


def over_http(server, key, method, request):
    name = method.path.removeprefix("/croupier.v1.")
    deadline = {"connect_timeout_ms": str(1000 * DEADLINE_SECONDS)}
    try:
        with Connect(server.http, key) as caller:
            if method.descriptor.server_streaming:
                for _ in caller.stream(name, request, **deadline):
                    pass
            else:
                caller.call(name, request, **deadline)
    except ConnectError as error:
        return error.reason or error.code
    return "OK"


@pytest.mark.long
def test_the_server_stays_small_and_answers_another_owner_and_the_probes(database):
    key, other = add_key(database, "loud"), add_key(database, "quiet")
    http, stopping = f"127.0.0.1:{free_port()}", threading.Event()
    with (
        Server(database, "--http", http, "--workers", 1) as server,
        croupier.Client(server.address, api_key=key, timeout=PATIENCE) as loud,
        croupier.Client(server.address, api_key=other) as quiet,
        ThreadPoolExecutor(CALLERS) as threads,
        Connect(http) as probe,
    ):
        server.http = http
        mix = list(worst_requests(loud)) * CALLS_OF_EACH
        random.Random(1).shuffle(mix)
        seat, moves = new_table(quiet).seat("ada"), 0
        with heavy.unread_streams(server, loud):
            calls = [threads.submit(send, server, key, *one) for send, *one in mix]
            calls[-1].add_done_callback(lambda _: stopping.set())
            while not stopping.wait(0.05):
                moves += 1
                assert seat.add_chips(1).seats[0].chips == moves
                probe.connection.request("GET", "/readyz")
                assert probe.connection.getresponse().read() == b"ok\n"
                assert server.health() == "SERVING"
            results = {
                (method.descriptor.name, call.result())
                for (_, method, _), call in zip(mix, calls, strict=True)
            }
        assert {one for one in results if one[1] in {*ILLEGAL, "INTERNAL"}} == set()
        assert moves > 10
        assert server.peak_memory() < 500 * 1000 * 1000
