"""A request id that a release stored gets its first reply from today's server, for every RPC.

A stored id is filed under its method and the thing that the request names, so this fails if a
method comes to name its target differently.
"""

import grpc
import pytest
from google.protobuf import descriptor_pool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

import croupier
from croupier import steps, v1
from tests.harness.servers import Server
from tests.release.record_database import send


def methods_with_request_ids(address):
    with grpc.insecure_channel(address) as channel:
        reflected = ProtoReflectionDescriptorDatabase(channel)
        pool = descriptor_pool.DescriptorPool(reflected)
        return {
            method.name
            for service in reflected.get_services()
            for method in pool.FindServiceByName(service).methods
            if "request_id" in method.input_type.fields_by_name
        }


def change_decks_and_hands(call):
    deck = call("CreateDeck").deck.id
    hand, other = (call("CreateHand").hand.id for _ in range(2))
    call("ShuffleDeck", deck_id=deck)
    call("CutDeck", deck_id=deck)
    call("ReturnCards", deck_id=deck, cards=call("DrawCards", deck_id=deck, count=2).cards)
    dealt = call("DealCards", deck_id=deck, hand_ids=[hand, other], count=5).hands[0].cards
    call("ReturnCards", deck_id=deck, hand_id=hand, cards=dealt[:1])
    call("TakeCard", hand_id=hand, card={"code": "3C"})
    call("PlayCard", hand_id=hand)
    call("SortHand", hand_id=hand)
    call("ShuffleHand", hand_id=hand)
    call("PassCards", hand_id=hand, to_hand_id=other, indexes=[0])
    call("ResetHand", hand_id=hand)
    call("GatherCards", deck_id=deck)
    call("DeleteHand", hand_id=hand)
    call("DeleteDeck", deck_id=deck)


def change_a_table(call, methods):
    stack = [{"code": rank} for rank in "T798"]
    table = call("CreateTable", rules={"preset": "vegas"}, stack=stack).table.id
    ada, bo = ({"table_id": table, "player_id": name} for name in ("ada", "bo"))
    call("JoinTable", **ada, chips=100)
    call("JoinTable", **bo, chips=100)
    call("AddChips", **ada, amount=5)
    if "RemoveChips" in methods:
        call("RemoveChips", **ada, amount=5)
    call("SitOut", **bo)
    call("SitIn", **bo)
    call("AddSeed", **ada, seed="mine")
    call("PlaceBet", **ada, amount=10)
    call("DealRound", table_id=table)
    call("Act", **ada, action=v1.ACTION_STAND)
    call("RetireShoe", table_id=table)
    call("LeaveTable", **ada)
    call("DeleteTable", table_id=table)


def change_a_game(call):
    game = call("CreateGame").game.id
    call("AddGameSeed", game_id=game, player_id="ada", seed="mine")
    call("MakePlay", game_id=game, steps=[steps.shuffle("stock")])
    call("DeleteGame", game_id=game)


@pytest.mark.long
def test_every_change_that_a_release_made_replays_with_its_first_reply(release, tmp_path):
    database, made = tmp_path / "croupier.db", []

    def call(method, **fields):
        request = getattr(v1, f"{method}Request")(request_id=str(len(made)), **fields)
        made.append((method, request, reply := send(client, request)))
        return reply

    with Server(database, **release) as old, croupier.Client(old.address) as client:
        methods = methods_with_request_ids(old.address)
        change_decks_and_hands(call)
        change_a_table(call, methods)
        if "CreateGame" in methods:
            change_a_game(call)
    assert {method for method, _, _ in made} == methods

    # If a request ran again, it would create a new id or find that its target has been deleted.
    with Server(database) as server, croupier.Client(server.address) as client:
        for method, request, reply in made:
            assert send(client, request) == reply, method
