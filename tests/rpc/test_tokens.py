"""What a player's token is given, how long it lasts, and how little of its owner it can use up."""

import http.client
import threading
import time
from contextlib import ExitStack, closing

import grpc
import pytest

import croupier
from croupier import steps, v1
from croupier.fairness import read_proof
from croupier_server.rpc.paging import token as page_token
from tests.harness.calls import outcome
from tests.harness.connect import Connect, ConnectError, with_http
from tests.harness.expect import codes, refused
from tests.harness.sealing import holdem_game
from tests.harness.servers import Server, add_key, eventually, run

SITE = "https://play.example.com"


@pytest.fixture
def player(server, client):
    """Connect with a new token."""
    with ExitStack() as stack:

        def connect(*arguments, **options):
            token = client.create_token(*arguments, **options)
            return stack.enter_context(croupier.Client(server.address, api_key=token))

        yield connect


def test_a_player_does_their_whole_part_as_themselves(client, player):
    game = holdem_game(client)
    hers = player(game, "ada").game(game.id)
    commitment = hers.get().next_deal.commitment
    hers.pledge_seed("", croupier.pledge(commitment, "ada", "mine"), commitment=commitment)
    game.play(steps.close_seeds())
    hers.add_seed("", "mine")
    game.play(steps.deal("deck", ["ada", "bob"]))
    assert [all(codes(pile.cards)) for pile in hers.get().piles[3:5]] == [True, False]
    game.delete()
    assert list(hers.watch()) == list(hers.events()) == list(game.events(viewer="ada"))
    assert hers.proof(1) == game.proof(1, viewer="ada")
    with refused("TOKEN_NOT_ALLOWED", "audit"):
        hers.proof(1, audit=True)


def test_a_token_with_an_after_gets_nothing_earlier_but_the_creation(client, player):
    game = holdem_game(client)
    after = game.play(steps.move("deck", "ada"), steps.new_deal()).last_event
    game.play(steps.move("deck", "ada"), steps.new_deal())
    game.delete()
    hers = (her_client := player(game, "ada", after=after)).game(game.id)
    later = list(game.events(viewer="ada", after=after))
    created = next(game.events(viewer="ada"))
    assert list(hers.events()) == list(hers.watch()) == [created, *later]
    assert list(hers.events(after=-5)) == [created, *later]
    assert list(hers.events(deal=1)) == []
    request = v1.ListGameEventsRequest(game_id=game.id, page_token=page_token(game.id, 1))
    page = her_client.stubs.game.ListGameEvents(request, metadata=her_client.metadata)
    assert list(page.events) == later
    with refused("TOKEN_NOT_ALLOWED", "started before"):
        hers.proof(1)
    assert read_proof(hers.proof(2)).viewer == "ada"
    with refused("INVALID_REQUEST", "latest event"):
        client.create_token(game, "ada", after=later[-1].number + 1)


def test_only_a_player_at_a_table_can_play(client):
    for place, who in [(client.create_game(), "ada"), (client.create_table(), "")]:
        with refused("INVALID_REQUEST", "can_play"):
            client.create_token(place, who, can_play=True)


def test_a_players_request_ids_are_their_own_and_stay_out_of_the_feed(each_server, each_client):
    table = each_client.create_table("vegas", players={"ada": 0, "bob": 0})
    for who in ("ada", "bob"):
        with croupier.Client(
            each_server.address, api_key=each_client.create_token(table, who)
        ) as own:
            for _ in range(2):
                own.table(table.id).seat(who).add_seed(who, request_id="same")
    table.seat("ada").add_seed("the house's", request_id="same")
    entries = each_client.feed_page(kinds="seed_added").entries
    assert [entry.request_id for entry in entries] == ["", "", "same"]


def test_a_players_tokens_share_four_streams_and_a_spectators_do_not(client, player):
    game = client.create_game()
    viewers = ["ada"] * 4 + [""] * 5 + ["bob"]
    watches = [player(game, who, after=0).game(game.id).watch() for who in viewers]
    assert [next(watch).number for watch in watches] == [1] * 10
    hers = player(game, "ada").game(game.id)
    with refused("QUOTA_EXCEEDED", "4 streams"):
        next(hers.watch())
    watches[0].close()

    def watches_again():
        try:
            return next(hers.watch())
        except croupier.ResourceExhaustedError:
            return None

    eventually(watches_again)


def test_a_flood_from_one_player_is_refused_and_spares_the_others(client, player):
    game = client.create_game()
    flooders, request = [player(game, "ada") for _ in range(3)], v1.GetGameRequest(game_id=game.id)
    started = time.monotonic()
    calls = [
        one.stubs.game.GetGame.future(request, metadata=one.metadata) for one in flooders * 100
    ]
    assert player(game, "bob").game(game.id).get() == game.get()
    results = list(map(outcome, calls))
    assert set(results) == {"OK", "SERVER_BUSY"}
    assert results.count("OK") <= 16 + 20 * (time.monotonic() - started)


@pytest.mark.long
def test_one_players_stalled_requests_leave_room_for_the_back_end(server, client):
    game, released = client.create_game(), threading.Event()
    metadata = [("authorization", f"Bearer {client.create_token(game, 'ada')}")]

    def never_sent():
        released.wait(60)
        yield from ()

    with grpc.insecure_channel(server.address) as channel:
        get, stalled = channel.stream_unary("/croupier.v1.GameService/GetGame"), []
        try:
            while sum(call.done() for call in stalled) < 30:
                stalled.append(get.future(never_sent(), metadata=metadata))
                time.sleep(0.04)
            assert sum(not call.done() for call in stalled) < 32
            assert game.get(timeout=10).id == game.id
        finally:
            released.set()


def test_a_watch_ends_when_its_token_expires(client, player):
    game = client.create_game()
    with refused("TOKEN_EXPIRED"):
        list(player(game, "ada", ttl=0.3).game(game.id).watch(timeout=30))


@pytest.mark.long
def test_a_quiet_watch_gets_heartbeats_only_if_it_asks(client):
    game, table = client.create_game(), client.create_table()
    watch_game, watch_table = client.stubs.game.WatchGameEvents, client.stubs.blackjack.WatchEvents
    plain = watch_game(v1.WatchGameEventsRequest(game_id=game.id, after=2), timeout=60)
    asking = [
        watch_game(
            v1.WatchGameEventsRequest(game_id=game.id, after=2, heartbeats=True), timeout=60
        ),
        watch_table(v1.WatchEventsRequest(table_id=table.id, after=2, heartbeats=True), timeout=60),
    ]
    assert [next(watch).ByteSize() for watch in asking] == [0, 0]
    game.delete()
    table.delete()
    assert [bool(next(watch).events) for watch in (plain, *asking)] == [True] * 3


@pytest.mark.long
def test_a_token_works_on_any_replica_until_the_first_key_and_is_never_logged(database):
    with Server(database) as first, Server(database, "--log-level", "debug") as second:
        with croupier.Client(first.address) as client:
            token = client.create_token(game := client.create_game(), "ada")
        with croupier.Client(second.address, api_key=token) as hers:
            watch = hers.game(game.id).watch()
            assert next(watch).number == 1
            key = add_key(database, "default")
            with refused("UNAUTHENTICATED"):
                list(watch)
        with croupier.Client(first.address, api_key=key) as client:
            newer = client.create_token(game, "ada")
        with croupier.Client(second.address, api_key=newer) as hers:
            assert hers.game(game.id).get().id == game.id
        assert not any(part in second.log for one in (token, newer) for part in one.split("."))


def test_a_listed_origin_gets_cors_and_must_carry_a_token(tmp_path):
    flags = ["--allow-origin", "HTTPS://play.example.com:443/, http://localhost:5173"]
    with with_http(tmp_path / "c.db", *flags) as server, croupier.Client(server.address) as client:
        game = client.create_game()
        token, request = client.create_token(game, "ada"), {"game_id": game.id}

        def preflight(origin):
            connection = http.client.HTTPConnection(server.http)
            connection.request(
                "OPTIONS", "/croupier.v1.GameService/GetGame", None, {"origin": origin}
            )
            with closing(connection):
                return connection.getresponse().headers

        assert "authorization" in preflight(SITE)["access-control-allow-headers"]
        assert preflight("http://localhost:5173")["access-control-allow-origin"]
        for origin in ("https://play.example.com.evil.test", "http://play.example.com", "null"):
            assert not [name for name in preflight(origin) if name.startswith("access-control")]
        with Connect(server.http, token) as page:
            page.call("GameService/GetGame", request, origin=SITE)
            assert page.last_response.headers["access-control-allow-origin"] == SITE
            with pytest.raises(ConnectError) as caught:
                page.call("GameService/DeleteGame", request, origin=SITE)
            assert (caught.value.status, caught.value.reason) == (403, "TOKEN_NOT_ALLOWED")
            next(page.stream("GameService/WatchGameEvents", request, origin=SITE))
            assert page.last_response.headers["access-control-allow-origin"] == SITE
        for key in (None, "croupier_" + "0" * 12 + "_key"):
            with Connect(server.http, key) as page:
                with pytest.raises(ConnectError, match="never a key"):
                    page.call("GameService/GetGame", request, origin=SITE)
                assert page.last_response.headers["access-control-allow-origin"] == SITE
        with Connect(server.http) as back_end:
            back_end.call("GameService/GetGame", request)
            assert "access-control-allow-origin" not in back_end.last_response.headers


@pytest.mark.long
@pytest.mark.parametrize(
    "origin", ["*", "play.example.com", f"{SITE}/poker", "https://*.example.com"]
)
def test_an_origin_must_be_written_in_full(tmp_path, origin):
    flags = ["--database", tmp_path / "c.db", "--http", "127.0.0.1:0", "--stop-with-stdin"]
    done = run("croupier-server", *flags, "--allow-origin", origin)
    assert (done.returncode, "in full" in done.stderr) == (1, True)
