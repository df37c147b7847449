"""Two servers on one database, with no sticky routing."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

import croupier
from croupier import v1
from tests.harness.calls import new_table
from tests.harness.expect import kinds, refused
from tests.harness.killing import add_chips_through_a_kill
from tests.harness.servers import Server, administer, eventually, run


@pytest.fixture
def pair(database):
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(database)) for _ in range(2)]
        yield [stack.enter_context(croupier.Client(server.address)) for server in servers]


def test_request_ids_watchers_and_timers_work_across_servers(pair):
    deck_id = pair[0].create_deck().id
    with ThreadPoolExecutor(16) as threads:
        draws = threads.map(
            lambda n: pair[n % 2].deck(deck_id).draw(request_id=str(n // 2)), range(64)
        )
        assert len({cards[0].code for cards in draws}) == 32
    assert pair[1].deck(deck_id).get().remaining == 20

    tables = [
        pair[0].create_table(players={"ada": 0}, stack="T 7 9 8", turn_timeout=0.2)
        for _ in range(10)
    ]
    with closing(pair[1].table(tables[0].id).watch(after=2)) as watch:
        assert next(watch).HasField("player_joined")
        for table in tables:
            table.seat("ada").bet()
        assert next(watch).HasField("bet_placed")
        assert any(event.HasField("round_ended") for event in watch)
    for table in tables:
        eventually(lambda table=table: table.get().phase == v1.PHASE_BETTING)
        assert kinds(table.events()).count("action_taken") == 1


@pytest.mark.long
def test_servers_share_a_sqlite_file_through_a_kill(tmp_path):
    database = tmp_path / "croupier.db"
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(database)) for _ in range(3)]
        clients = [stack.enter_context(croupier.Client(server.address)) for server in servers]
        add_chips_through_a_kill(clients * 8, servers[-1], restart=True)
    administer(database, "check")


@pytest.mark.long
def test_service_stops_while_postgres_is_down_and_resumes_by_itself(postgres):
    with (
        Server(postgres.new_database()) as server,
        croupier.Client(server.address, timeout=1) as client,
    ):
        table = client.create_table(players={"ada": 0})
        with closing(table.watch(after=2)) as watch:
            next(watch)
            postgres.stop()
            try:
                with refused("STORAGE_UNAVAILABLE") as caught:
                    table.seat("ada").add_chips(5)
                eventually(lambda: server.health() == "NOT_SERVING")
                assert server.health("croupier.v1.DeckService") == "NOT_SERVING"
            finally:
                postgres.start()
            eventually(lambda: server.health() == "SERVING")
            table.seat("ada").add_chips(5, request_id=caught.value.request_id)
            assert next(watch).chips_added.chips == 5


@pytest.mark.long
@pytest.mark.parametrize(
    ("sql", "saying"),
    [
        ("UPDATE croupier.croupier_schema SET version = 99", "newer Croupier"),
        ("DROP TABLE croupier.croupier_schema", "another program's tables"),
        ("DROP TABLE croupier.events", "lacks some tables"),
    ],
)
def test_a_postgres_database_that_is_not_ours_to_use_is_refused(postgres, sql, saying):
    url = postgres.new_database()
    assert run("croupier-server", "keys", "list", "--database", url).returncode == 0
    postgres.execute(url, sql)
    refusal = run("croupier-server", "--listen", "127.0.0.1:0", "--database", url)
    assert (refusal.returncode, len(refusal.stderr.splitlines())) == (1, 1)
    assert saying in refusal.stderr


@pytest.mark.long
def test_a_failed_connection_is_one_line_with_no_password(postgres):
    url = postgres.new_database().replace("croupier@", "nobody:hunter2@")
    for bad in (url, url + "?%zz"):
        refusal = run("croupier-server", "--listen", "127.0.0.1:0", "--database", bad)
        assert (refusal.returncode, len(refusal.stderr.splitlines())) == (1, 1)
        assert "hunter2" not in refusal.stderr


@pytest.mark.long
def test_a_watcher_hears_of_a_change_that_another_watcher_read_first(database):
    with (
        Server(database) as watched,
        Server(database) as other,
        croupier.Client(watched.address) as watcher,
        croupier.Client(other.address) as mover,
    ):
        table = new_table(mover)
        watch = watcher.stubs.blackjack.WatchEvents
        first = watch(v1.WatchEventsRequest(table_id=table.id), timeout=20)
        latest = next(first).events[-1].number
        for _ in range(10):  # Nearly every time, the second watcher reads before the next poll.
            table.seat("ada").add_chips(1)
            second = watch(v1.WatchEventsRequest(table_id=table.id, after=latest - 1), timeout=20)
            next(second)
            second.cancel()
            latest += 1
            assert [event.number for event in next(first).events] == [latest]
        first.cancel()
