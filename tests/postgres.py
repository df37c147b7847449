"""A private PostgreSQL on loopback, from whichever binaries are installed."""

import importlib.util
import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.servers import free_port


def postgres_bin():
    """The folder with initdb, or None if PostgreSQL or its driver is missing."""
    on_path = shutil.which("initdb")
    found = [on_path] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    usable = found and importlib.util.find_spec("psycopg")
    return Path(found[-1]).resolve().parent if usable else None


class Postgres:
    def __init__(self):
        self._port = free_port()
        self._numbers = itertools.count()
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="croupier-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "croupier", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k ''"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self):
        """As a crash would: with no checkpoint, and no word to its clients."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def new_database(self):
        name = f"test_{next(self._numbers)}"
        self.execute(self._url("postgres"), f"CREATE DATABASE {name}")
        return self._url(name)

    @staticmethod
    def execute(url, sql):
        import psycopg

        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def _url(self, name):
        return f"postgresql://croupier@127.0.0.1:{self._port}/{name}"

    def _run(self, program, *arguments):
        # Not subprocess's own `user`, which forks, and gRPC's threads do not survive a fork.
        as_user = ["setpriv", "--reuid", self._user] if self._user else []
        done = subprocess.run(
            [*as_user, postgres_bin() / program, "-D", self._folder / "data", *arguments],
            cwd=self._folder,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
