"""The house's view: every note, and each pile that any player sees."""

from contextlib import closing
from itertools import islice

import pytest

import croupier
from croupier import EVERYONE, steps, v1
from tests.harness.calls import outcome
from tests.harness.connect import Connect
from tests.harness.expect import codes, refused

PILES = {"stock": [], "board": EVERYONE, "ada": "ada", "bob": "bob", "muck": []}
DEAL = [
    steps.deal("stock", ["ada", "bob"]),
    steps.move("stock", "muck"),
    steps.move("stock", "board"),
]
NOTES = {"ledger": croupier.note("owed 5", []), "bid": croupier.note("40", "ada"), "turn": "bob"}
AS_THE_HOUSE = [[""], ["2C"], ["AS"], ["KH"], [""]], ["owed 5", "40", "bob"]
AS_A_SPECTATOR = [[""], ["2C"], [""], [""], [""]], ["", "", "bob"]


@pytest.fixture
def game(client):
    return client.create_game(piles=PILES, cards="AS KH QD 2C 3C", shuffle=False)


def shown(view):
    return [codes(pile.cards) for pile in view.piles], [note.text for note in view.notes]


def replayed(events, **side):
    view, events = v1.Game(), list(events)
    for event in events:
        croupier.apply_event(view, event, created=events[0], **side)
    return shown(view)


def test_every_way_to_read_a_game_gives_the_houses_view(client, game):
    reply = game.play(*DEAL, notes=NOTES, house=True)
    assert shown(reply) == AS_THE_HOUSE
    assert game.get(house=True) == reply
    assert reply in client.list_games(house=True)
    events = list(game.events(house=True))
    assert replayed(events, house=True) == AS_THE_HOUSE
    page = client.feed_page(game_id=game.id, house=True)
    entries = list(page.entries)
    while page.more:
        entries += (
            page := client.feed_page(game_id=game.id, house=True, after=page.cursor)
        ).entries
    assert [entry.game_event for entry in entries] == events
    with closing(client.feed(game_id=game.id, house=True)) as feed:
        assert list(islice(feed, len(entries))) == entries
    commitment = reply.next_deal.commitment
    assert shown(game.add_seed("ada", "mine", house=True)) == AS_THE_HOUSE
    assert shown(game.pledge_seed("bob", "a" * 64, commitment=commitment, house=True)) == shown(
        reply
    )
    assert shown(game.get()) == AS_A_SPECTATOR


def test_the_reply_to_a_creation_is_in_the_houses_view(client):
    pile = v1.PileSetting(name="ada", seen_by=v1.Audience(players=["ada"]))
    request = v1.CreateGameRequest(cards=["AS"], piles=[pile], house=True)
    assert shown(client.stubs.game.CreateGame(request).game) == ([["AS"]], [])


def test_so_are_replies_on_a_command_stream_in_a_list_of_commands_and_over_http(
    server, client, game
):
    with closing(client.command_stream()) as stream:
        view = stream.game(game.id).play(*DEAL, notes=NOTES, house=True)
        assert (shown(view), stream.game(game.id).get(house=True)) == (AS_THE_HOUSE, view)
    play = v1.MakePlayRequest(game_id=game.id, note="", house=True)
    commands = [{"make_play": play}, {"get_game": {"game_id": game.id}}]
    played, got = client.stubs.blackjack.RunCommands(
        v1.RunCommandsRequest(commands=commands)
    ).results
    assert (shown(played.make_play.game), shown(got.get_game.game)) == (
        AS_THE_HOUSE,
        AS_A_SPECTATOR,
    )
    with Connect(server.http) as http:
        reply = http.call("GameService/GetGame", {"gameId": game.id, "house": True})
    assert reply["game"]["notes"][0] == {"name": "ledger", "text": "owed 5"}


def test_no_player_id_stands_for_the_house(game):
    game.play(*DEAL, notes=NOTES, house=True)
    for viewer in ("house", "$house", "HOUSE", "House.HOUSE", "0", "None", "True"):
        assert shown(game.get(viewer=viewer)) == AS_A_SPECTATOR
        assert replayed(game.events(viewer=viewer), viewer=viewer) == AS_A_SPECTATOR


def test_the_house_is_refused_with_a_viewer_and_in_a_feed_with_no_games(client, game):
    service, both = v1.GetGameRequest.DESCRIPTOR.file.services_by_name["GameService"], "not both"
    for method in service.methods:
        request = getattr(v1, method.input_type.name)(viewer="ada", house=True)
        stub = getattr(client.stubs.game, method.name)
        call = stub(request) if method.server_streaming else stub.future(request)
        assert (outcome(call), both in call.details()) == ("INVALID_REQUEST", True), method.name
    created = next(game.events())
    with refused("INVALID_REQUEST", both):
        croupier.apply_event(v1.Game(), created, created=created, viewer="ada", house=True)
    with refused("INVALID_REQUEST", "set games or game_id"):
        client.feed_page(house=True)


def test_a_stored_reply_keeps_its_side(game):
    first = game.play(*DEAL, notes=NOTES, house=True, request_id="house")
    game.play(notes={"ledger": "paid"})
    assert game.play(*DEAL, notes=NOTES, house=True, request_id="house") == first
    with refused("REQUEST_ID_REUSED"):
        game.play(*DEAL, notes=NOTES, request_id="house")


def test_watchers_at_one_place_never_get_the_houses_side_nor_the_house_theirs(game):
    sides = [{"house": True}, {}, {"viewer": "HOUSE"}, {"viewer": "ada"}, {"house": True}]
    watches = [game.watch(**side) for side in sides]
    firsts = [[next(watch), next(watch)] for watch in watches]
    game.play(*DEAL, notes=NOTES)
    game.delete(house=True)
    for side, first, watch in zip(sides, firsts, watches, strict=True):
        assert [*first, *watch] == list(game.events(**side)) == list(game.watch(**side))
    assert replayed(game.watch(house=True), house=True) == AS_THE_HOUSE
    assert replayed(game.watch()) == AS_A_SPECTATOR


def test_the_house_names_the_cards_that_it_sees_and_no_others(game):
    game.play(*DEAL)
    for pile, card in (("stock", "3C"), ("muck", "QD")):
        with refused("CARD_NOT_SEEN"):
            game.play(steps.move(pile, "board", cards=card), house=True)
    named = [steps.move("ada", "board", cards="AS"), steps.move("bob", "board", cards="KH")]
    assert codes(game.play(*named, house=True).piles[1].cards) == ["KH", "AS", "2C"]
