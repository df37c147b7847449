"""The metrics of what is stored. Those of calls are tested with the server's life cycle."""

import math
from contextlib import closing

import pytest

import croupier
from tests.harness.databases import execute, writes_held
from tests.harness.servers import Server, eventually


def measured(server):
    lines = [line.rpartition(" ") for line in server.metrics().splitlines()]
    return {name[9:]: float(value) for name, _, value in lines if name.startswith("croupier_")}


def live(server):
    figures = measured(server)
    return [figures[f'live_things{{kind="{kind}"}}'] for kind in ("table", "game", "deck", "hand")]


@pytest.mark.long
def test_live_things_late_timers_and_the_feeds_lag_are_measured(database):
    with (
        Server(database, "--metrics", "127.0.0.1:0") as server,
        croupier.Client(server.address) as client,
    ):
        tables = [client.create_table(players={"ada": 100}, turn_timeout=600) for _ in range(3)]
        tables.pop().delete()
        client.create_game(piles={"deck": None})
        eventually(lambda: live(server) == [2, 1, 0, 0])

        # These are counted in three steps, and the second has only rows that tie on their time.
        execute(
            database,
            """INSERT INTO things (id, owner, kind, created, changed, version, record)
            WITH RECURSIVE numbers (n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers WHERE n < 12000)
            SELECT 'deck-' || n, 'acme', 'deck', 1, 1, 1, '' FROM numbers""",
        )
        eventually(lambda: live(server) == [2, 1, 12_000, 0])

        table = client.create_table(players={"ada": 100}, stack="T 7 9 8", turn_timeout=1)
        table.seat("ada").bet(10)
        assert measured(server)["late_timers"] == 0
        with writes_held(database):
            eventually(lambda: measured(server)["late_timers"] == 1)
            assert 1 <= measured(server)["timer_lag_seconds"] < 60
        eventually(lambda: measured(server)["late_timers"] == 0)
        assert measured(server)["timer_lag_seconds"] == 0

        client.feed_page()
        with closing(client.feed()) as feed:
            next(feed)
        figures = measured(server)
    assert figures['feed_lag_seconds_count{method="ListFeed"}'] == 1
    for method in ("ListFeed", "WatchFeed"):
        assert 2 < figures[f'feed_lag_seconds_sum{{method="{method}"}}'] < 300


@pytest.mark.long
def test_a_scrape_is_answered_while_the_database_is_down(postgres):
    with Server(postgres.new_database(), "--metrics", "127.0.0.1:0") as server:
        eventually(lambda: live(server) == [0, 0, 0, 0])
        postgres.stop()
        try:
            eventually(lambda: measured(server)["database_up"] == 0)
            eventually(
                lambda: all(map(math.isnan, [*live(server), measured(server)["late_timers"]]))
            )
        finally:
            postgres.start()
        eventually(lambda: live(server) == [0, 0, 0, 0])
