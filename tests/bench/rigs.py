"""Databases and servers to measure."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests.harness.postgres import Postgres, postgres_bin
from tests.harness.servers import Server, eventually


class Rig(ExitStack):
    """A scratch folder, and the servers started in it. Leaving the block stops them all."""

    def __enter__(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        return self

    def server(self, database, *flags, **environment):
        return self.enter_context(Server(database, *flags, **environment))

    def postgres(self):
        """Start a private PostgreSQL, or return None if it is not installed."""
        return postgres_bin() and self.enter_context(Postgres())

    def empty_databases(self):
        """An empty database in each store that is installed, by the store's name."""
        databases = {"SQLite": self.folder / "croupier.db"}
        if postgres := self.postgres():
            databases["PostgreSQL"] = postgres.new_database()
        return databases


def wait_for_idle_workers(server):
    """After a simulation is cancelled, its workers still finish the pieces that they have begun."""
    workers = psutil.Process(server.process.pid).children()
    eventually(lambda: not any(worker.cpu_percent(interval=0.05) for worker in workers))
