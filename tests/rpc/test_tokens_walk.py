"""Every RPC that reflection lists, on every transport, with each kind of player's token."""

import base64
import time

import jwt
import pytest

import croupier
from tests.harness.servers import add_key, administer, eventually
from tests.rpc.test_every_rpc import SENSIBLE, walk  # noqa: F401

# ruff: noqa: F811

READS = {
    "game_id": {"GetGame", "ListGameEvents", "WatchGameEvents", "GetDealProof"},
    "table_id": {"GetTable", "ListEvents", "WatchEvents", "GetShoeProof"},
}
SEEDS = {"game_id": {"AddGameSeed", "PledgeSeed"}, "table_id": {"AddSeed"}}
PLAYS = {"PlaceBet", "Act", "SitOut", "SitIn"}
NAME_NO_PLAYER = READS["table_id"]
SHUT_OUT = ("TOKEN_NOT_ALLOWED", "TOKEN_EXPIRED", "UNAUTHENTICATED")


def outcomes(walk, token, things, player="ada"):
    fields = {**SENSIBLE, **things, "player_id": player, "viewer": player}
    if "get_game" not in fields:
        fields["add_chips"] = dict(fields)
    fields.setdefault("commands", [{"get_table": {"table_id": things["table_id"]}}])
    walk.keys["token"] = token

    def outcome(method):
        found = walk.outcome(method, walk.request(method, fields), "token")
        return found != "SERVER_BUSY" and found

    return {method.name: eventually(lambda m=method: outcome(m)) for method in walk.methods}


def let_in(walk, token, things, **options):
    """The methods that get past the check, whatever they then answer."""
    found = outcomes(walk, token, things, **options)
    assert set(found.values()) & set(SHUT_OUT) == {"TOKEN_NOT_ALLOWED"}
    return {name for name, outcome in found.items() if outcome not in SHUT_OUT} - {"GetPublicKey"}


def mint(client, things, field, *player, **options):
    place = (client.game if field == "game_id" else client.table)(things[field])
    return client.create_token(place, *player, **options)


@pytest.mark.parametrize("field", READS)
def test_a_token_reaches_only_its_own_side_of_its_own_game_or_table(walk, field):
    client, things, reads = walk.client, walk.things(), READS[field]
    hers, spectators = mint(client, things, field, "ada"), mint(client, things, field, after=0)
    assert let_in(walk, hers, things) == reads | SEEDS[field]
    assert let_in(walk, hers, things, player="") == reads | SEEDS[field]
    assert let_in(walk, hers, things, player="bob") == reads & NAME_NO_PLAYER
    assert let_in(walk, hers, walk.things()) == set()
    assert let_in(walk, spectators, things, player="") == reads
    assert let_in(walk, spectators, things) == reads & NAME_NO_PLAYER
    assert outcomes(walk, spectators, things)["GetPublicKey"] == "OK"


def test_a_token_that_can_play_reaches_only_its_own_seat(walk):
    things = walk.things()
    token = mint(walk.client, things, "table_id", "ada", can_play=True)
    assert let_in(walk, token, things) == READS["table_id"] | SEEDS["table_id"] | PLAYS
    assert let_in(walk, token, things, player="bob") == NAME_NO_PLAYER


@pytest.mark.parametrize("player", ["ada", ""])
def test_no_token_can_ask_for_the_houses_view(walk, player):
    things = walk.things()
    token = mint(walk.client, things, "game_id", player, after=0)
    asking = {"game_id": things["game_id"], "house": True}
    commands = {"get_game": asking, "commands": [{"get_game": asking}]}
    got_in = let_in(walk, token, things | asking | commands, player="")
    assert got_in == {"GetDealProof"}  # Its request has no such field.


def test_an_expired_or_forged_token_reaches_nothing(walk):
    things = walk.things()
    expired = mint(walk.client, things, "game_id", "ada", ttl=0.001)
    time.sleep(0.01)
    assert set(outcomes(walk, expired, things).values()) == {"TOKEN_EXPIRED"}
    header, claims, signature = (real := mint(walk.client, things, "game_id", "bob")).split(".")
    hers = jwt.decode(real, options={"verify_signature": False}) | {"sub": "ada"}
    altered = jwt.encode(hers, bytes(32)).split(".")[1]
    unsigned = base64.urlsafe_b64encode(b'{"alg":"none"}').decode().rstrip("=")
    for forged in (
        f"{header}.{altered}.{signature}",
        f"{unsigned}.{claims}.",
        jwt.encode(hers, bytes(32)),
        real[:-9],
    ):
        assert set(outcomes(walk, forged, things).values()) == {"UNAUTHENTICATED"}


@pytest.mark.long
def test_a_token_dies_with_its_key(walk):
    things, key = walk.things(), add_key(walk.server.database, "owner")
    with croupier.Client(walk.server.address, api_key=key) as client:
        token = mint(client, things, "game_id", "ada")
    assert outcomes(walk, token, things)["GetGame"] == "OK"
    administer(walk.server.database, "keys", "revoke", key)
    eventually(lambda: set(outcomes(walk, token, things).values()) == {"UNAUTHENTICATED"})
