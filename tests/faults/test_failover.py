"""A primary with a synchronous standby, and a URL that names both."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

import croupier
from tests.harness.calls import PATIENCE, chips, new_table
from tests.harness.databases import execute
from tests.harness.postgres import Replicated
from tests.harness.servers import Server, eventually


@contextmanager
def serving_a_pair():
    with (
        Replicated() as pair,
        Server(pair.url) as server,
        croupier.Client(server.address, timeout=PATIENCE) as client,
    ):
        yield pair, server, client


@pytest.fixture(scope="module")
def rig(postgres):
    with serving_a_pair() as parts:
        yield parts


@contextmanager
def move_waiting_for_the_standby(pair, table):
    """The standby is down, and the SDK retries this move for as long as it takes."""
    pair.standby.stop()
    with ThreadPoolExecutor() as threads:
        move = threads.submit(table.seat("ada").add_chips, 5)
        try:
            eventually(pair.waiting_commits)
            yield move
        finally:
            if pair.standby and not pair.standby.running:
                pair.standby.start()


def assert_unanswered(pair, move):
    """It is on the primary alone by now, where a retry finds its reply."""
    eventually(lambda: move.done() or pair.waiting_commits())
    time.sleep(0.3)  # what is tested is that no answer comes meanwhile
    assert not move.done()


def restart_primary(pair):
    pair.primary.stop()
    pair.primary.start()


def interrupt_with(function):
    def interrupt(pair):
        waiting = pair.waiting_commits()
        for pid in waiting:
            execute(pair.primary.url(), f"SELECT {function}(?)", pid)
        eventually(lambda: pair.waiting_commits() != waiting)

    return interrupt


@pytest.mark.long
def test_a_retry_after_a_restart_is_not_answered_by_a_primary_that_is_then_lost(postgres):
    with serving_a_pair() as (pair, _, client):
        table = new_table(client)
        with move_waiting_for_the_standby(pair, table) as move:
            restart_primary(pair)
            assert_unanswered(pair, move)
            pair.fail_over()
            assert move.result().seats[0].chips == 5
        assert chips(table) == 5


@pytest.mark.long
@pytest.mark.parametrize(
    "interrupt",
    [
        # PostgreSQL reports a cancelled wait as a successful commit, with only a warning.
        pytest.param(interrupt_with("pg_cancel_backend"), id="cancelled"),
        pytest.param(interrupt_with("pg_terminate_backend"), id="terminated"),
        # The passing of time is the fault here: the standby stays away past the server's timeouts.
        pytest.param(lambda pair: time.sleep(20), id="outwaited"),
    ],
)
def test_a_commit_whose_wait_is_cut_short_is_answered_only_once_it_is_replicated(rig, interrupt):
    pair, _, client = rig
    table = new_table(client)
    with move_waiting_for_the_standby(pair, table) as move:
        interrupt(pair)
        assert_unanswered(pair, move)
        pair.standby.start()
        assert move.result().seats[0].chips == 5
    assert chips(table) == 5


@pytest.mark.long
def test_a_server_finds_the_primary_after_a_switchover(rig):
    pair, server, client = rig
    table = new_table(client)
    with closing(table.watch(after=2)) as watch:
        next(watch)
        pair.switch_over()
        with croupier.Client(server.address, timeout=20) as hasty:
            hasty.table(table.id).seat("ada").add_chips(5)
        assert next(watch).chips_added.chips == 5
    eventually(lambda: server.health() == "SERVING")
    left_behind = "SELECT 1 FROM pg_stat_activity WHERE application_name LIKE 'croupier%%'"
    eventually(lambda: not execute(pair.standby.url(), left_behind))
