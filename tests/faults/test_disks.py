"""Disks that fill, and a file that is not what its name suggests."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import croupier
from tests.harness.calls import new_table, outcome, start_adding
from tests.harness.databases import SQLITE_THEN_POSTGRES, connect, execute
from tests.harness.expect import kinds, refused
from tests.harness.servers import Server, administer, refusal_to_start


@pytest.fixture
def disk():
    """A small disk of its own, in a place that PostgreSQL's user can reach."""
    with tempfile.TemporaryDirectory(prefix="croupier-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "croupier", folder]
        if os.name != "posix" or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("mounting a small disk needs root on Linux")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    ballast = disk / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(disk).free))
    yield
    ballast.unlink()


@pytest.fixture(params=SQLITE_THEN_POSTGRES)
def database(request, disk):
    """An empty database on that disk. PostgreSQL's log is elsewhere, or it would shut down."""
    if request.param == "sqlite":
        yield disk / "croupier.db"
        return
    postgres = request.getfixturevalue("postgres")
    shutil.chown(disk, postgres.user)
    execute(postgres.url(), f"CREATE TABLESPACE small LOCATION '{disk}'")
    # The first session writes a file, without which no other can start. Autovacuum deletes it.
    postgres.set("autovacuum", "off")
    url = postgres.new_database("TABLESPACE small")
    execute(url, "SELECT 1")
    yield url
    postgres.set("autovacuum", "on")
    execute(postgres.url(), f"DROP DATABASE {url.rpartition('/')[2]} (FORCE)")
    execute(postgres.url(), "DROP TABLESPACE small")


def move_until_refused(seat, reason):
    """How many moves were acknowledged. Their request ids count up from 0."""
    acknowledged = 0
    with refused(reason, "disk .*full"):
        for acknowledged in range(10_000):
            seat.add_chips(1, request_id=str(acknowledged))
    assert seat.get().chips == acknowledged
    return acknowledged


def assert_resumes_with_nothing_lost(server, table, acknowledged):
    view = table.seat("ada").add_chips(1, request_id=str(acknowledged))
    assert view.seats[0].chips == acknowledged + 1
    server.kill()
    server.start()
    with croupier.Client(server.address) as client:
        assert kinds(client.table(table.id).events()).count("chips_added") == acknowledged + 1


def test_a_full_disk_refuses_changes_but_replays_request_ids_and_loses_nothing(disk, database):
    with Server(database) as server, croupier.Client(server.address) as client:
        table, other = new_table(client), new_table(client)
        first = start_adding(client, other, 1, "first").result()
        with filled(disk):
            acknowledged = move_until_refused(table.seat("ada"), "STORAGE_FULL")
            # Sent together, so that repeats share their transactions with changes that fail.
            pairs = [
                (
                    start_adding(client, other, 1, f"new {n}"),
                    start_adding(client, other, 1, "first"),
                )
                for n in range(100)
            ]
            assert "STORAGE_FULL" in {outcome(change) for change, _ in pairs}
            assert {outcome(repeat) for _, repeat in pairs} == {"OK"}
            assert all(repeat.result() == first for _, repeat in pairs)
            assert server.health() == "SERVING"
        assert_resumes_with_nothing_lost(server, table, acknowledged)


@pytest.mark.long
def test_a_first_start_on_a_full_disk_says_so_and_spoils_nothing(disk, database):
    with filled(disk):
        assert re.search("disk .*full|No space left", refusal_to_start(database))
    assert administer(database, "keys", "list") == ""


@pytest.mark.long
def test_a_later_start_on_a_full_disk_says_so_and_spoils_nothing(disk):
    path = disk / "croupier.db"
    administer(path, "keys", "add", "acme")
    with filled(disk):
        assert re.search("disk .*full", refusal_to_start(path))
    assert "acme" in administer(path, "keys", "list")


@pytest.mark.long
@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="file size limits need Linux")
def test_a_write_that_the_system_refuses_loses_nothing(tmp_path):
    with (
        Server(tmp_path / "croupier.db") as server,
        croupier.Client(server.address, timeout=1) as client,
    ):

        def limit_files(size):
            limits = (size, psutil.RLIM_INFINITY)
            psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, limits)

        table = new_table(client)
        limit_files(2**20)
        acknowledged = move_until_refused(table.seat("ada"), "STORAGE_UNAVAILABLE")
        limit_files(psutil.RLIM_INFINITY)
        assert_resumes_with_nothing_lost(server, table, acknowledged)


def test_a_link_to_a_file_whose_newer_schema_is_still_in_its_log_is_refused(tmp_path):
    original, crashed, link = tmp_path / "original", tmp_path / "crashed", tmp_path / "link.db"
    original.mkdir()
    administer(original / "croupier.db", "keys", "list")
    with connect(original / "croupier.db") as newer:
        newer.execute("PRAGMA user_version = 99")
        shutil.copytree(original, crashed)  # as a crash would leave it, before any checkpoint
    link.symlink_to(crashed / "croupier.db")

    def contents():
        return [(crashed / name).read_bytes() for name in ("croupier.db", "croupier.db-wal")]

    before = contents()
    assert "newer Croupier" in refusal_to_start(link)
    assert contents() == before
