"""Each release's own server stores things, and today's takes the database over in place."""

import pytest
from google.protobuf.json_format import MessageToDict

import croupier
from croupier import v1
from tests.harness.calls import adding, timer_fired
from tests.harness.databases import STORES, execute, is_postgres
from tests.harness.expect import refused
from tests.harness.servers import Server, administer, eventually, refusal_to_start
from tests.release.record_database import fill, send
from tests.store.stored_bytes import really_stored


def holds_all_of(old, new):
    """Whether `new` is `old` but for fields that the release does not set."""
    if isinstance(old, dict):
        return all(name in new and holds_all_of(old[name], new[name]) for name in old)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(holds_all_of, old, new))
    return old == new


def schema_number(path, **environment):
    """The schema of a new SQLite file, as today's code or a release's creates it."""
    administer(path, "keys", "add", "acme", **environment)
    return execute(path, "PRAGMA user_version")[0][0]


def everything(client):
    tables = [table for table in client.list_tables() if table.key != "timed"]
    events = [event for table in tables for event in client.table(table.id).events()]
    return list(map(MessageToDict, [*client.list_decks(), *client.list_hands(), *tables, *events]))


def changes(client):
    """Requests with ids: creations, moves, and a deletion."""
    deck, table = client.create_deck(packs=8), client.create_table(players={"ada": 0})
    return [
        v1.CreateDeckRequest(request_id="1"),
        v1.CreateHandRequest(request_id="1"),
        v1.CreateTableRequest(request_id="1"),
        v1.DrawCardsRequest(deck_id=deck.id, count=400, request_id="1"),
        adding(table, 5, "1"),
        v1.DeleteTableRequest(table_id=table.id, request_id="1"),
    ]


@pytest.mark.long
@pytest.mark.parametrize("database", STORES, indirect=True)
def test_what_a_release_stored_opens_whole_and_its_request_ids_replay(database, release, tmp_path):
    is_older = schema_number(tmp_path / "old.db", **release) < schema_number(tmp_path / "new.db")
    key = administer(database, "keys", "add", "acme", **release)
    with Server(database, **release) as old, croupier.Client(old.address, api_key=key) as client:
        *_, gather, _, _, _, _, act, delete = fill(client)
        replies = [(request, send(client, request)) for request in changes(client)]
        if is_older:
            assert "The database is sound" in administer(database, "check")
            assert "an older Croupier is using it" in refusal_to_start(database)
        else:
            with Server(database) as beside_it:
                assert beside_it.health() == "SERVING"
        before = everything(client)
        timed = client.create_table(
            players={"ada": 0}, stack="T 7 9 8", key="timed", turn_timeout=1
        )
        timed.seat("ada").bet()
        old.kill()
    ((things,),) = execute(database, "SELECT count(*) FROM things WHERE deleted IS NULL")
    administer(database, "keys", "quota", "acme", "--things", things + 1, **release)
    if is_postgres(database):
        execute(database, "CREATE PUBLICATION everything FOR ALL TABLES")

    with Server(database) as server, croupier.Client(server.address, api_key=key) as client:
        for request, reply in replies:
            assert send(client, request) == reply
        with refused("REQUEST_ID_REUSED"):
            client.create_deck(packs=2, request_id="1")
        assert holds_all_of(before, everything(client))
        eventually(lambda: timer_fired(client.table(timed.id)))
        use = f"bytes=off  stored_things={things} stored_bytes={really_stored(database, 'acme')}"
        assert administer(database, "keys", "list").endswith(use)

        client.create_hand()
        with refused("QUOTA_EXCEEDED"):
            client.create_hand()
        assert send(client, gather).deck.remaining == 104
        assert [card.code for card in client.find_hand("hand").get().cards] == ["3C"]
        send(client, act)
        send(client, delete)
        shoes = croupier.verify(client.table(delete.table_id).events())
        assert [shoe.verified for shoe in shoes] == [True] * 3
    assert administer(database, "keys", "list").endswith(f"={really_stored(database, 'acme')}")
    administer(database, "check")
