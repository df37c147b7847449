"""Listing by the start of a key, which both stores must do alike, whatever their locale."""

import sqlite3
import uuid

import psycopg
import pytest

import croupier
from croupier import v1
from croupier_server.store.backends.thing_sql import BY_KEY
from tests.harness.calls import outcome
from tests.harness.expect import refused
from tests.harness.servers import Server

LAST = "\U0010ffff"
KEYS = ["", "/10", "/9", "/B", "/a", "/a b", "/ab", "/é", f"/{LAST}", f"/{LAST}z", "0", "_%", "_x"]


@pytest.fixture
def lobby():
    return uuid.uuid4().hex


def keys(things, lobby):
    return [thing.key.removeprefix(lobby) for thing in things]


def test_a_prefix_is_exact_text_and_keys_come_in_order(each_client, lobby):
    for key in reversed(KEYS):
        each_client.create_game(key=lobby + key)
    each_client.create_game(key=lobby.upper() + "/a")
    each_client.create_game(key=lobby + "/deleted").delete()
    for prefix in ["", "/", "/a", "/A", "/b", f"/{LAST}", "_", "_%", "%", "/é"]:
        listed = keys(each_client.list_games(key_prefix=lobby + prefix), lobby)
        assert listed == [key for key in KEYS if key.startswith(prefix)]


@pytest.mark.parametrize("kind", ["deck", "hand", "table"])
def test_each_kind_lists_only_its_own(each_client, lobby, kind):
    each_client.create_game(key=f"{lobby}/game")
    for key in ("/2", "/1", "."):
        getattr(each_client, f"create_{kind}")(key=lobby + key)
    listed = getattr(each_client, f"list_{kind}s")(key_prefix=f"{lobby}/")
    assert keys(listed, lobby) == ["/1", "/2"]


def test_pages_miss_nothing_when_their_last_key_is_deleted(each_client, lobby):
    made = [f"/{number:02} é" for number in range(45)]
    for key in made:
        each_client.create_hand(key=lobby + key)
    request, listed = v1.ListHandsRequest(key_prefix=lobby, page_size=21), []
    while not listed or request.page_token:
        page = each_client.stubs.hand.ListHands(request)
        listed += page.hands
        each_client.hand(listed[-1].id).delete()
        request.page_token = page.next_page_token
    assert keys(listed, lobby) == made


def test_a_page_token_belongs_to_its_prefix(client, lobby):
    for key in "12":
        client.create_hand(key=lobby + key)
    stub = client.stubs.hand.ListHands
    by_key, by_age = (
        stub(v1.ListHandsRequest(key_prefix=prefix, page_size=1)).next_page_token
        for prefix in (lobby, "")
    )
    for prefix, token in (("", by_key), ("other", by_key), (lobby, by_age)):
        request = v1.ListHandsRequest(key_prefix=prefix, page_token=token)
        assert outcome(stub.future(request)) == "INVALID_PAGE_TOKEN"


def test_a_prefix_is_checked_as_a_key_is(client):
    with refused("INVALID_REQUEST", "control characters from key_prefix"):
        list(client.list_games(key_prefix="a\0"))
    with refused("LIMIT_EXCEEDED", "key_prefix"):
        list(client.list_games(key_prefix="a" * 1000))
    with refused("INVALID_REQUEST", "player_id or key_prefix, not both"):
        list(client.list_tables(player_id="ada", key_prefix="a"))


@pytest.mark.long
def test_a_database_with_a_human_collation_lists_by_code_point(postgres):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as admin:
        name = f"{admin.info.dbname}_en"
        admin.execute(
            f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"
        )
        url = url.replace(admin.info.dbname, name)
    with Server(url) as server, croupier.Client(server.address) as client:
        for key in ("a/b", "A/c", "a/C", "a_d", "ab"):
            client.create_hand(key=key)
        assert keys(client.list_hands(key_prefix="a/"), "") == ["a/C", "a/b"]


def test_sqlite_reads_a_prefix_from_the_index(server):
    with sqlite3.connect(f"file:{server.database}?mode=ro", uri=True) as database:
        sql = f"EXPLAIN QUERY PLAN SELECT * FROM things WHERE {BY_KEY}"
        ((*_, plan),) = database.execute(sql, ["", "game", "a", "b", 20])
    assert "USING INDEX things_by_key (owner=? AND kind=? AND key>? AND key<?)" in plan
