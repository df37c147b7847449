"""On PostgreSQL, a locked row holds up the calls for that thing, and nothing else."""

import time
from contextlib import contextmanager

import psutil
import pytest

import croupier
from croupier import v1
from tests.harness.calls import (
    adding,
    balance,
    catch_up,
    chips,
    new_table,
    outcome,
    start_adding,
    stream_of,
    timed_table,
    timer_fired,
)
from tests.harness.databases import execute, row_locked
from tests.harness.servers import Server, eventually, frozen


@pytest.fixture(scope="module")
def server(postgres):
    with Server(postgres.new_database()) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with croupier.Client(server.address) as connected:
        yield connected


def assert_the_rest_goes_on(server, client):
    table = timed_table(client, 0.05)
    eventually(lambda: timer_fired(table))
    assert table.seat("ada").add_chips(1).seats[0].chips == 1
    assert server.health() == "SERVING"


@pytest.mark.long
def test_only_the_calls_and_the_timer_of_a_locked_table_wait(server, client):
    table = timed_table(client, 0.5)
    with row_locked(server.database, table.id):
        fired_early = timer_fired(table)
        time.sleep(0.5)  # the timer's own timeout, so that it falls due while the row is locked
        waiting = [start_adding(client, table) for _ in range(40)]
        assert_the_rest_goes_on(server, client)
        assert (chips(table), timer_fired(table)) == (0, fired_early)
        assert not any(call.done() for call in waiting)
    assert {outcome(call) for call in waiting} == {"OK"}
    assert chips(table) == 40
    eventually(lambda: timer_fired(table))


def test_a_call_that_is_abandoned_while_it_waits_for_a_row_never_commits(server, client):
    table = new_table(client)
    with row_locked(server.database, table.id):
        abandoned = [start_adding(client, table, 100) for _ in range(3)]
        catch_up(client)
        for call in abandoned:
            call.cancel()
        catch_up(client)
        kept = start_adding(client, table)
        client.create_hand()
    assert outcome(kept) == "OK"
    assert chips(table) == 1
    assert table.seat("ada").add_chips(1).seats[0].chips == 2  # nothing was still queued


def test_commands_on_a_stream_wait_behind_one_for_a_locked_row(server, client):
    free, locked = new_table(client), new_table(client)
    order = [free, locked, free, locked, free]
    with row_locked(server.database, locked.id):
        replies = stream_of(client, [adding(table) for table in order])
        assert balance(next(replies)) == 1
        assert_the_rest_goes_on(server, client)
        assert chips(free) == 1
    assert list(map(balance, replies)) == [1, 2, 2, 3]


@pytest.mark.long
def test_a_streams_commands_for_one_locked_row_share_one_wait(server, client):
    locked, free = new_table(client), new_table(client)
    with row_locked(server.database, locked.id):
        replies = stream_of(client, [adding(locked)] * 4 + [adding(free)])
        results = [next(replies)]
    # Had the other three begun a wait of their own, they would succeed now that the row is free.
    results += replies
    refusals = [result.error.reason for result in results[:4]]
    assert refusals == [v1.ERROR_REASON_STORAGE_UNAVAILABLE] * 4
    assert (balance(results[4]), chips(locked)) == (1, 0)


def test_a_deal_to_a_locked_hand_waits_and_then_happens_whole(server, client):
    deck, hands = client.create_deck(), [client.create_hand() for _ in range(3)]
    request = v1.DealCardsRequest(deck_id=deck.id, hand_ids=[one.id for one in hands])
    with row_locked(server.database, hands[1].id):
        deal = client.stubs.deck.DealCards.future(request)
        assert_the_rest_goes_on(server, client)
        assert (deal.done(), deck.get().remaining) == (False, 52)
    assert deal.result().deck.remaining == 49
    with row_locked(server.database, hands[1].id):
        gather = client.stubs.deck.GatherCards.future(v1.GatherCardsRequest(deck_id=deck.id))
        assert_the_rest_goes_on(server, client)
        assert (gather.done(), deck.get().remaining) == (False, 49)
    assert gather.result().deck.remaining == 52
    assert [len(hand.get().cards) for hand in hands] == [0, 0, 0]


@pytest.mark.long
def test_a_call_gives_up_on_a_row_that_stays_locked(server, client):
    table, free = new_table(client), new_table(client)
    with row_locked(server.database, table.id):
        began, call = time.monotonic(), start_adding(client, table)
        refusal, after_it = stream_of(client, [adding(table), adding(free)])
        assert outcome(call) == "STORAGE_UNAVAILABLE"
        assert time.monotonic() - began > 4
        assert refusal.error.reason == v1.ERROR_REASON_STORAGE_UNAVAILABLE
        assert (balance(after_it), server.health()) == (1, "SERVING")
    assert table.seat("ada").add_chips(5).seats[0].chips == 5


def has_run_all_it_was_sent(url):
    """Whether every PostgreSQL session that holds a row is waiting for its client.

    A session whose COMMIT has arrived, but has not been read yet, is runnable and not asleep.
    """
    holders = "SELECT pid, wait_event FROM pg_stat_activity WHERE backend_xid IS NOT NULL"
    asleep = [
        (pid, "ClientRead")
        for pid, _ in execute(url, holders)
        if psutil.Process(pid).status() == psutil.STATUS_SLEEPING
    ]
    return set(execute(url, holders)) <= set(asleep)


@contextmanager
def frozen_while_holding_rows(replica, tables):
    """Stop it again and again in the midst of moves, until it is caught with rows locked."""

    def locked():
        free = execute(replica.database, "SELECT id FROM things FOR UPDATE SKIP LOCKED")
        return [table for table in tables if (table.id,) not in free]

    with croupier.Client(replica.address) as client:
        catch_up(client)
        for attempt in range(300):
            calls = [start_adding(client, table) for table in tables * 3]
            time.sleep(attempt % 10 / 2000)  # each attempt stops it at a different moment
            with frozen(replica.process.pid):
                eventually(lambda: has_run_all_it_was_sent(replica.database))
                if held := locked():
                    yield held
                    return
            assert {outcome(call) for call in calls} == {"OK"}
    raise AssertionError("it was never caught holding a row")


@pytest.mark.long
def test_a_frozen_replica_holds_up_only_the_tables_that_it_had_locked(server, client):
    tables = [new_table(client) for _ in range(8)]
    with Server(server.database) as replica, frozen_while_holding_rows(replica, tables) as held:
        waiting = [start_adding(client, held[0]) for _ in range(40)]
        assert_the_rest_goes_on(server, client)
        assert not any(call.done() for call in waiting)
    assert {outcome(call) for call in waiting} == {"OK"}


@pytest.mark.long
def test_the_locks_of_a_replica_that_stays_frozen_are_taken_away(server, client):
    tables = [new_table(client) for _ in range(8)]
    with Server(server.database) as replica:
        with frozen_while_holding_rows(replica, tables) as held:
            eventually(lambda: outcome(start_adding(client, held[0], 1000)) == "OK")
        with croupier.Client(replica.address) as thawed:
            thawed.table(held[0].id).seat("ada").add_chips(1)
    assert chips(held[0]) == sum(event.chips_added.amount for event in held[0].events()) > 1000
