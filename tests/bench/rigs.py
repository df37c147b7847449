"""Databases and servers to measure."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.harness.postgres import Postgres, postgres_bin
from tests.harness.servers import Server
from tests.release import checkout


class Rig(ExitStack):
    """A scratch folder and whatever is started in it, all of which end together."""

    def __enter__(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        return self

    def server(self, database, *flags, **environment):
        return self.enter_context(Server(database, *flags, **environment))

    def postgres(self):
        """None if it is not installed."""
        return postgres_bin() and self.enter_context(Postgres())

    def empty_databases(self):
        """By the name of each store that is installed."""
        databases = {"SQLite": self.folder / "croupier.db"}
        if postgres := self.postgres():
            databases["PostgreSQL"] = postgres.new_database()
        return databases

    def release(self):
        """The environment that runs the first release, or None without the project's history."""
        folder = self.folder / "release"
        return checkout.environment(folder) if checkout.unpack(folder) else None
