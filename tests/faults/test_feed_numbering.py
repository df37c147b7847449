"""On PostgreSQL, a feed's numbering can fail after the reader who started it has gone."""

import asyncio
import gc

import pytest

from croupier_server.store.backends.opening import open_database
from croupier_server.store.reading.numbering import FeedNumbering
from tests.harness.databases import connect, execute
from tests.harness.expect import refused
from tests.harness.servers import eventually

WAITING = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"


@pytest.mark.parametrize("reader_stays", [False, True])
@pytest.mark.long
def test_a_failed_numbering_is_told_to_its_readers_and_is_no_unexpected_error(
    postgres, reader_stays
):
    url, logged = postgres.new_database(), []

    async def story():
        asyncio.get_running_loop().set_exception_handler(lambda _, error: logged.append(error))
        database = open_database(url)
        reader = asyncio.create_task(FeedNumbering(database).number("acme"))
        await asyncio.to_thread(eventually, lambda: execute(url, f"SELECT pid {WAITING}"))
        if not reader_stays:
            reader.cancel()
            await asyncio.wait([reader])
        execute(url, f"SELECT pg_terminate_backend(pid) {WAITING}")
        await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})
        if reader_stays:
            with refused("STORAGE_UNAVAILABLE"):
                reader.result()
        await database.close()

    with connect(url) as rival:
        rival.execute("SELECT pg_advisory_lock(hashtextextended('feed acme', 0))")
        asyncio.run(story())
    gc.collect()  # A task reports an error that nobody took as it is collected.
    assert logged == []
