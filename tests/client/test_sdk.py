"""One suite for the blocking client and the asyncio one."""

import inspect
import pickle
import threading
from contextlib import closing
from itertools import islice

import grpc
import pytest

import croupier
from croupier import steps, v1
from croupier._connection import Connection
from croupier_server.rpc.services import SERVICES
from tests.harness.expect import codes, kinds, refused, stand_to_the_end
from tests.harness.servers import Server, free_port

HANDLES = ["Client", "CommandStream", "Deck", "Game", "Hand", "Seat", "Table"]


def tour(client):
    assert codes(client.parse_cards("As 10♥, queen of clubs")) == ["AS", "TH", "QC"]
    assert (client.make_card().text, client.make_card("1S").error_flag) == ("A of spades", True)
    assert client.score_cards(["A", "6"]).total == 17
    assert client.rank_hands(["As Kd"], board="Ah 7h 2s").hands[0].text == "pair of aces"

    deck, hand, other = (
        client.create_deck(key="d"),
        client.create_hand(key="h"),
        client.create_hand(),
    )
    deck.shuffle()
    deck.cut()
    deck.deal([hand], count=5)
    deck.return_cards(deck.draw(2, request_id="turn-1"))
    assert client.deck(deck.id).get().remaining == client.find_deck("d").get().remaining == 47
    hand.shuffle()
    hand.sort()
    hand.take_card("3C")
    assert client.hand(hand.id).get().text.endswith(", 3 of clubs )")
    assert hand.inspect_card(99).error_flag
    assert client.find_hand("h").play_card().text == "3 of clubs"
    hand.pass_cards(other, indexes=[0])
    assert (hand.reset_hand().num_cards, deck.gather().remaining) == (0, 52)
    assert (len(list(client.list_decks())), len(list(client.list_hands()))) == (1, 2)
    assert (deck.delete(), hand.delete()) == (None, None)

    parsed = client.parse_requirements("2c@n2, 8v")
    assert client.format_requirements(parsed.requirements) == parsed.text == "2C@N2,8V"
    assert client.describe_requirements("8V") == "8 victory points"
    assert client.check_requirements("8V", victory_points=8).met

    rules = croupier.rules("vegas", decks=2, dealer="hits_soft_17")
    table = client.create_table(rules, stack="T 7 9 A", key="t")
    seat, idle = table.join("ada", chips=90), table.join("bo", chips=5)
    idle.sit_out()
    idle.sit_in()
    seat.add_chips(15)
    seat.remove_chips(5)
    seat.add_seed("mine")
    seat.bet(10)
    table.deal()
    assert client.table(table.id).seat("ada").legal_actions() == ["insure", "decline"]
    assert client.count(table).running_count == -2
    assert client.planned_move(table, croupier.counting()).units == 1
    seat.act(table.advice().best)
    seat.act("stand")
    assert seat.leave().chips == 110
    assert [view.id for view in client.list_tables()] == [client.find_table("t").id]
    table.retire_shoe()
    assert table.update(paused=True).paused
    table.delete()
    assert list(table.watch()) == list(table.events())
    assert next(client.feed()) == client.feed_page().entries[0]

    game = client.create_game(piles={"stock": [], "ada": ["ada"]}, key="g")
    game.add_seed("ada", "mine")
    view = game.play(steps.move("stock", "ada"), viewer="ada")
    assert [view] == [client.find_game("g").get(viewer="ada")]
    assert [view] == list(client.list_games(viewer="ada"))
    (got,) = client.run_commands([v1.StreamCommandsRequest(get_game={"key": "g", "viewer": "ada"})])
    assert got.get_game.game == view
    client.game(game.id).delete()
    assert list(game.watch(viewer="ada")) == list(game.events(viewer="ada"))
    assert croupier.verify_proof(game.proof(1), public_key=client.public_key()).ended
    assert croupier.verify_proof(client.create_table().proof(1)).verdict == "unchecked"
    spectators = client.create_token(client.create_table().get(), after=0)
    assert client.create_token(view, "ada") != spectators
    client.revoke_tokens(view, "ada")
    commitment = (sealed := client.create_game(sealed=True)).get().next_deal.commitment
    assert sealed.pledge_seed("ada", "ab" * 32, commitment=commitment).next_deal.pledges

    assert -0.01 < client.house_edge(rules).expected_return < 0
    values = client.evaluate_hand(rules, "T 6", up="T", shoe=[4] * 9 + [16])
    assert (values.hit, values.HasField("split")) == (pytest.approx(-0.506929242579), False)
    assert client.evaluate_insurance(rules).best == v1.ACTION_DECLINE
    assert 0.4 < client.dealer_outcomes(rules, "6").bust < 0.5
    assert client.evaluate_chart(rules, client.read_chart(client.chart(rules).csv)).cost == 0
    *_, result = client.simulate(rules, rounds=10**5, seed=1)
    assert (result.rounds, result.done) == (10**5, True)
    assert client.indices(rules).plays[0].hand == "insurance"
    assert client.effects_of_removal(rules).betting_correlation > 0.9
    assert len(client.drill(rules, "deck").questions) == 10
    *_, plan = client.plan(rules, rounds=1000, seed=1)
    assert plan.done


def test_a_tour_of_the_sdk_reaches_every_rpc(connect, monkeypatch):
    sent, send = set(), Connection.send

    def noting(self, call, timeout):
        sent.add(type(call.request).__name__.removesuffix("Request"))
        return send(self, call, timeout)

    monkeypatch.setattr(Connection, "send", noting)
    with croupier.local_server() as address:
        tour(connect(address))
    every = {method.name for service in SERVICES for method in service.descriptor.methods}
    assert every - sent == {"StreamCommands"}


@pytest.mark.parametrize("name", HANDLES)
def test_the_asyncio_classes_mirror_the_blocking_ones(name):
    def surface(kind):
        members = inspect.getmembers(kind, inspect.isfunction)
        return {n: inspect.signature(f).parameters for n, f in members if not n.endswith("__")}

    assert surface(getattr(croupier, name)) == surface(getattr(croupier.aio, name))


def test_a_failure_has_a_class_a_code_and_a_reason(connect, server):
    deck = connect(server.address).create_deck()
    with pytest.raises(croupier.FailedPreconditionError, match="the deck has 52") as caught:
        deck.draw(53, request_id="mine")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, croupier.CroupierError)
        assert (error.code, error.reason) == (
            grpc.StatusCode.FAILED_PRECONDITION,
            "NOT_ENOUGH_CARDS",
        )
        assert error.request_id == "mine"


def test_what_cannot_be_sent_fails_in_the_same_way(connect, server):
    client = connect(server.address)
    seat = client.create_table().join("ada")
    for call in (
        lambda: seat.act("fold"),
        lambda: seat.bet(2**63),
        lambda: client.parse_cards("\ud800"),
    ):
        with refused("INVALID_REQUEST"):
            call()


@pytest.mark.parametrize(
    ("changes", "saying"),
    [
        ({"deck": 2}, "no rule 'deck'"),
        ({"decks": "two"}, "a whole number"),
        ({"dealer": "s17"}, "chases, stands_soft_17, hits_soft_17"),
        ({"naturals": "maybe"}, "true or false"),
        ({"blackjack_pays": 1.5}, "a ratio"),
        ({"surrender": True}, "none, late"),
    ],
)
def test_a_bad_rule_is_named(changes, saying):
    with refused("INVALID_RULES", saying):
        croupier.rules("vegas", **changes)


def test_a_call_gives_up_at_its_deadline(connect):
    with pytest.raises(croupier.UnavailableError, match=r"Cannot reach .* 127\.0\.0\.1"):
        connect(f"127.0.0.1:{free_port()}", timeout=1).create_deck()


@pytest.mark.long
def test_calls_commands_and_watchers_carry_on_across_restarts(connect, tmp_path):
    with Server(tmp_path / "croupier.db") as server:
        client = connect(server.address, timeout=60)
        with closing(client.command_stream()) as stream:
            table = stream.create_table("vegas", players={"ada": 100}, stack="T 7 9 T")
            seat, watch = table.seat("ada"), table.watch()
            seen = [next(watch)]
            for end, move in [(server.kill, lambda: seat.bet(10)), (server.stop, table.get)]:
                end()
                restart = threading.Thread(target=server.start)
                restart.start()
                last = move().last_event
                restart.join()
                seen += islice(watch, last - len(seen))
            with refused("ILLEGAL_ACTION"):
                seat.act("split")
            stand_to_the_end(seat)
            assert client.table(table.id).seat("ada").get().chips == 110
            table.delete()
            assert [*seen, *watch] == list(table.events())
        with pytest.raises(croupier.FailedPreconditionError, match="closed"):
            table.get()


def test_closing_the_client_ends_its_watchers_and_refuses_calls(connect, server):
    client = connect(server.address)
    watch = client.create_table().watch()
    assert kinds(islice(watch, 2)) == ["table_created", "shoe_committed"]
    threading.Timer(0.1, client.close).start()
    assert list(watch) == []
    with pytest.raises(croupier.FailedPreconditionError, match="closed"):
        client.create_deck()


def test_a_private_server_that_cannot_start_says_why(tmp_path):
    with (
        pytest.raises(croupier.UnavailableError, match="Cannot open the database"),
        croupier.local_server(database=tmp_path),
    ):
        pass
