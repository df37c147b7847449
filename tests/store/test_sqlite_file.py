import shutil
import stat

import pytest

import croupier
from croupier_server.store.backends import schema
from tests.harness.databases import execute
from tests.harness.expect import refused
from tests.harness.servers import Server, administer, run


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "croupier.db"
    with croupier.local_server(database=path) as address, croupier.Client(address) as client:
        client.create_deck(key="spoilt")
        client.create_deck(key="sound")
    return path


@pytest.fixture
def ours(original, tmp_path):
    return shutil.copy(original, tmp_path / "croupier.db")


def make_foreign(path):
    path.unlink()
    execute(path, "PRAGMA journal_mode = WAL")
    execute(path, "CREATE TABLE recipes (name)")


def overwrite_pages(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * 8192 + content[12288:])


@pytest.mark.long
@pytest.mark.parametrize(
    ("spoil", "saying"),
    [
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer Croupier"),
        (make_foreign, "another program"),
        (lambda path: path.write_text("name,score\n" * 100), "not a SQLite database"),
        (lambda path: path.write_text("x"), "not a SQLite database"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (overwrite_pages, "damaged"),
        (lambda path: execute(path, "DROP TABLE events"), "damaged"),
    ],
)
def test_a_newer_foreign_or_damaged_file_is_refused_and_left_untouched(ours, spoil, saying):
    spoil(ours)
    ours.chmod(0o644)
    before = {path.name: path.read_bytes() for path in ours.parent.iterdir()}
    refusal = run("croupier-server", "--listen", "127.0.0.1:0", "--database", ours)
    assert (refusal.returncode, len(refusal.stderr.splitlines())) == (1, 1)
    assert saying in refusal.stderr
    assert {path.name: path.read_bytes() for path in ours.parent.iterdir()} == before
    assert modes(ours.parent)[ours.name] == 0o644


@pytest.mark.long
@pytest.mark.parametrize(
    ("spoil", "saying"),
    [
        (lambda record: b"\x02" + record[1:], "newer"),
        (lambda record: b"\x11" + record[1:], "damaged"),
        (lambda record: record.replace(b"AS", b"KS"), "damaged"),
        (lambda record: record[:3], "damaged"),
    ],
)
def test_a_newer_or_damaged_record_is_refused_and_the_others_still_work(ours, spoil, saying):
    ((record,),) = execute(ours, "SELECT record FROM things WHERE key = 'spoilt'")
    execute(ours, "UPDATE things SET record = ? WHERE key = 'spoilt'", spoil(record))
    checked = run("croupier-server", "check", "--database", ours)
    assert (checked.returncode, saying in checked.stdout) == (1, True)
    with (
        croupier.local_server(database=ours) as address,
        croupier.Client(address, timeout=1) as client,
    ):
        with refused(f"STORAGE_{saying.upper()}", saying):
            client.find_deck("spoilt")
        assert len(client.find_deck("sound").draw(52)) == 52


@pytest.mark.long
def test_a_start_reads_little_of_the_file_and_check_reads_all_of_it(ours):
    checked = run("croupier-server", "check", "--database", ours)
    assert checked.stdout == f"Schema {schema.VERSION}\nThe database is sound\n"
    ((page,),) = execute(ours, "SELECT rootpage FROM sqlite_master WHERE name = 'things_by_age'")
    with ours.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    checked = run("croupier-server", "check", "--database", ours)
    assert (checked.returncode, "damaged" in checked.stderr) == (1, True)
    with croupier.local_server(database=ours) as address, croupier.Client(address) as client:
        assert client.find_deck("sound").get().remaining == 52
        with refused("STORAGE_DAMAGED"):
            list(client.list_decks())


def test_the_file_is_private_and_in_wal_mode(ours):
    assert stat.S_IMODE(ours.stat().st_mode) == 0o600
    assert execute(ours, "PRAGMA journal_mode") == [("wal",)]


def modes(folder):
    return {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()}


PRIVATE = dict.fromkeys(["croupier.db", "croupier.db-wal", "croupier.db-shm"], 0o600)


def test_an_empty_file_that_all_could_read_becomes_private_and_so_does_its_backup(tmp_path):
    (path := tmp_path / "croupier.db").touch()
    path.chmod(0o666)
    with Server(path):
        administer(path, "backup", tmp_path / "backup.db")
        assert modes(tmp_path) == PRIVATE | {"backup.db": 0o600}


@pytest.mark.long
def test_a_database_and_journals_that_all_could_read_become_private(ours):
    with Server(ours) as server, croupier.Client(server.address) as client:
        client.create_deck()
        server.kill()
    for path in ours.parent.iterdir():
        path.chmod(0o644)
    with Server(ours):
        assert modes(ours.parent) == PRIVATE
