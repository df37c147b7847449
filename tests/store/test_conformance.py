"""What SQLite and PostgreSQL must both do, seen through a real server on each."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import islice

import grpc
import pytest

import croupier
from croupier import v1
from tests.harness.calls import PATIENCE, adding, new_table, outcome
from tests.harness.databases import STORES, execute, new_database
from tests.harness.expect import codes, kinds, refused, stand_to_the_end
from tests.harness.servers import Server, eventually


@pytest.fixture(scope="module", params=STORES)
def each_server(request, tmp_path_factory):
    """This replaces the shared fixture, which leaves PostgreSQL out of `make test`."""
    with Server(new_database(request, tmp_path_factory.mktemp("store"))) as running:
        yield running


@pytest.fixture
def client(each_client):
    return each_client


def at_once(count, call):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(call, range(count)))


def test_52_concurrent_draws_give_52_different_cards(client):
    deck = client.create_deck()
    assert len(set(at_once(52, lambda _: deck.draw()[0].code))) == 52
    assert (deck.get().remaining, deck.get().version) == (0, 53)


def test_concurrent_repeats_make_one_change_and_get_one_reply(client):
    ids = set(at_once(16, lambda _: client.create_deck(request_id="make").id))
    deck = client.deck(*ids)
    assert len(set(at_once(16, lambda _: deck.draw(request_id="one")[0].code))) == 1
    assert deck.get().remaining == 51


def test_a_repeat_gets_its_first_reply_even_after_a_deletion(client):
    deck = client.create_deck()
    drawn = deck.draw(2, request_id="turn-1")
    deck.delete(request_id="bye")
    deck.delete(request_id="bye")
    assert deck.draw(2, request_id="turn-1") == drawn
    with refused("DECK_NOT_FOUND"):
        deck.draw(2)


def test_a_request_id_belongs_to_one_method_target_and_request(client):
    deck, other = client.create_deck(), client.create_deck()
    deck.draw(1, request_id="same")
    other.draw(3, request_id="same")
    deck.shuffle(request_id="same")
    with refused("REQUEST_ID_REUSED", "earlier request with the id 'same' was applied") as caught:
        deck.draw(2, request_id="same")
    assert "don't send it under another id" in str(caught.value)
    assert [(d.get().remaining, d.get().version) for d in (deck, other)] == [(51, 3), (49, 2)]


def test_a_refusal_is_not_remembered(client):
    deck = client.create_deck(cards="AS")
    deck.draw()
    with refused("NOT_ENOUGH_CARDS"):
        deck.draw(request_id="again")
    deck.gather()
    assert codes(deck.draw(request_id="again")) == ["AS"]


def test_of_moves_that_expect_one_version_only_one_is_made(client):
    deck = client.create_deck()

    def draw(_):
        try:
            return len(deck.draw(expected_version=1))
        except croupier.AbortedError as error:
            return error.reason

    assert Counter(at_once(8, draw)) == {1: 1, "STALE_VERSION": 7}


def test_a_deal_changes_the_deck_and_all_its_hands_or_none(client):
    deck, empty, full = client.create_deck(packs=4), client.create_hand(), client.create_hand()
    deck.deal([full], count=99)
    before = deck.get(), empty.get(), full.get()
    with refused("HAND_FULL"):
        deck.deal([empty, full], count=2)
    with refused("HAND_NOT_FOUND"):
        deck.deal([empty, "0" * 32])
    with refused("INVALID_REQUEST"):
        deck.deal([empty, empty])
    assert (deck.get(), empty.get(), full.get()) == before


def test_a_dealt_card_is_found_in_whichever_hand_it_has_reached(client):
    deck = client.create_deck(cards="AS KH QD")
    first, second, third = (client.create_hand() for _ in range(3))
    deck.deal([first], count=3)
    first.pass_cards(second, "AS KH")
    third.take_card("AS")
    deck.return_cards("KH")
    assert codes(second.get().cards) == ["AS"]
    first.delete()
    assert deck.gather().remaining == 3
    assert (codes(second.get().cards), codes(third.get().cards)) == ([], ["AS"])


def test_racing_deals_passes_and_gathers_never_copy_a_card(client):
    deck, hands = client.create_deck(), [client.create_hand() for _ in range(3)]

    def race(seed):
        rng = random.Random(seed)
        for _ in range(30):
            giver, receiver = rng.sample(hands, 2)
            with suppress(croupier.FailedPreconditionError):
                if seed == 0:
                    deck.gather()
                    deck.deal([giver], count=3)
                else:
                    giver.pass_cards(receiver, indexes=[0])

    at_once(3, race)
    held = [code for hand in hands for code in codes(hand.get().cards)]
    assert sorted(held) == sorted(codes(deck.get().out))


@pytest.mark.parametrize("kind", ["deck", "hand", "table"])
def test_a_key_is_unique_until_its_thing_is_deleted(client, kind):
    create, find = getattr(client, f"create_{kind}"), getattr(client, f"find_{kind}")

    def attempt(_):
        with suppress(croupier.AlreadyExistsError):
            return create(key="channel 7 ♠?%s")

    (made,) = filter(None, at_once(8, attempt))
    assert (find("channel 7 ♠?%s").id, made.get().key) == (made.id, "channel 7 ♠?%s")
    made.delete()
    with refused(f"{kind.upper()}_NOT_FOUND"):
        find("channel 7 ♠?%s")
    assert create(key="channel 7 ♠?%s").id != made.id


def test_one_kinds_id_does_not_find_another_kind(client):
    with refused("HAND_NOT_FOUND"):
        client.hand(client.create_deck().id).get()
    with refused("TABLE_NOT_FOUND"):
        list(client.table(client.create_deck().id).events())


def test_a_list_is_oldest_first_and_survives_deletions_between_pages(client):
    for old in list(client.list_hands()):
        client.hand(old.id).delete()
    made = [client.create_hand().id for _ in range(55)]
    assert [hand.id for hand in client.list_hands()] == made
    first = client.stubs.hand.ListHands(v1.ListHandsRequest(page_size=50))
    client.hand(made[49]).delete()
    rest = client.stubs.hand.ListHands(v1.ListHandsRequest(page_token=first.next_page_token))
    assert ([hand.id for hand in rest.hands], rest.next_page_token) == (made[50:], "")
    with pytest.raises(grpc.RpcError, match="not from this list"):
        client.stubs.deck.ListDecks(v1.ListDecksRequest(page_token=first.next_page_token))


@pytest.mark.parametrize("size", [1, 3, 1000])
def test_event_pages_of_any_size_have_no_gap_or_repeat(client, size):
    table = client.create_table("vegas", players={"ada": 100}, stack="T 7 9 T")
    table.seat("ada").bet(10)
    last = table.seat("ada").act("stand").last_event
    request, numbers = v1.ListEventsRequest(table_id=table.id, after=2, page_size=size), []
    while not numbers or request.page_token:
        page = client.stubs.blackjack.ListEvents(request)
        assert 0 < len(page.events) <= size
        numbers += [event.number for event in page.events]
        request.page_token = page.next_page_token
    assert numbers == list(range(3, last + 1))
    with refused("INVALID_REQUEST", "latest event"):
        list(table.events(after=last + 1))


def test_a_watcher_resumes_after_a_number_follows_live_and_ends_with_the_table(client):
    table = client.create_table("vegas", players={"ada": 100})
    with closing(table.watch(after=1)) as watch:
        seen = list(islice(watch, 2))
        table.seat("ada").bet(10)
        seen.append(next(watch))
        assert kinds(seen) == ["shoe_committed", "player_joined", "bet_placed"]
        last = table.delete()[-1].number
        assert [*seen, *watch] == list(table.events(after=1))
    assert list(table.watch(after=last)) == []


def test_a_call_past_its_deadline_still_wakes_the_watchers(each_server, client):
    table, stub = new_table(client), client.stubs.blackjack
    # The server also polls, and wakes watchers whose table's version is above any that they have
    # seen. This watcher is first shown a huge version, so that only a commit can wake it.
    shift = "UPDATE things SET version = version + ? WHERE id = ?"
    execute(each_server.database, shift, 10**6, table.id)
    watch = stub.WatchEvents(v1.WatchEventsRequest(table_id=table.id), timeout=PATIENCE)
    seen = [event.number for event in next(watch).events]
    execute(each_server.database, shift, -(10**6), table.id)

    # The timeout homes in on the moment of the commit, so that callers leave while it is under way.
    timeout, late_commits = 0.001, 0
    for _ in range(2000):
        result = outcome(stub.AddChips.future(adding(table), timeout=timeout))
        assert result in ("OK", "DEADLINE_EXCEEDED")
        last = table.get().last_event
        committed = last > seen[-1]
        while seen[-1] < last:
            seen += [event.number for event in next(watch).events]
        timeout *= 0.9 if committed else 1.1
        late_commits += committed and result != "OK"
        if late_commits == 30:
            break
    watch.cancel()
    assert late_commits, "no call committed after its deadline"
    assert seen == list(range(1, len(seen) + 1))


def test_a_round_and_its_replies_survive_kill_9(database):
    with Server(database) as server, croupier.Client(server.address) as client:
        table = client.create_table("vegas", stack="5 K 4 9 3 8", request_id="open")
        seat = table.join("ada", 100)
        replies = [seat.bet(10, request_id="1"), seat.act("hit", request_id="2")]
        server.kill()
        server.start()
        assert client.create_table("vegas", stack="5 K 4 9 3 8", request_id="open").id == table.id
        assert [seat.bet(10, request_id="1"), seat.act("hit", request_id="2")] == replies
        assert table.get() == replies[-1]
        seat.act("hit")
        stand_to_the_end(seat)
        assert seat.leave().chips == 110


@pytest.mark.long
def test_a_watcher_gets_every_event_once_across_kill_9(database):
    with Server(database) as server, croupier.Client(server.address) as client:
        table = client.create_table("vegas", players={"ada": 1000})
        with ThreadPoolExecutor(1) as thread:
            watched = thread.submit(list, table.watch())
            for _ in range(2):
                table.seat("ada").bet(10)
                server.kill()
                server.start()
                stand_to_the_end(table.seat("ada"))
            table.delete()
            assert watched.result(60) == list(table.events())


@pytest.mark.long
def test_a_deadline_that_passed_during_downtime_fires_once(database):
    with Server(database) as server, croupier.Client(server.address) as client:
        players = {"ada": 100, "bo": 100}
        table = client.create_table("vegas", players=players, stack="T 7 9 8", bet_timeout=0.3)
        table.seat("ada").bet(10)
        server.kill()
        server.start()
        eventually(table.seat("ada").legal_actions)
        table.seat("ada").act("stand")
        assert kinds(table.events()).count("round_started") == 1
