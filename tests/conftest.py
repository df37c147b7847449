import pytest
from hypothesis import settings

import croupier
from tests.harness.databases import SQLITE_THEN_POSTGRES, new_database
from tests.harness.postgres import Postgres, postgres_bin
from tests.harness.servers import Server, free_port

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    if postgres_bin() is None:
        pytest.skip("PostgreSQL is not installed (no initdb was found)")
    with Postgres() as running:
        yield running


@pytest.fixture(params=SQLITE_THEN_POSTGRES)
def database(request, tmp_path):
    """An empty database, in each store. Starting a server is slow, so the quick run takes one."""
    return new_database(request, tmp_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    http = f"127.0.0.1:{free_port()}"
    with Server(tmp_path_factory.mktemp("server") / "croupier.db", "--http", http) as running:
        running.http = http
        yield running


@pytest.fixture(scope="session")
def client(server):
    with croupier.Client(server.address) as connected:
        yield connected


@pytest.fixture(scope="module", params=SQLITE_THEN_POSTGRES)
def each_server(request, tmp_path_factory):
    """A server on each store, for what both must do alike."""
    with Server(new_database(request, tmp_path_factory.mktemp("store"))) as running:
        yield running


@pytest.fixture(scope="module")
def each_client(each_server):
    with croupier.Client(each_server.address) as connected:
        yield connected
