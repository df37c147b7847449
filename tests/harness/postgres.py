"""A private PostgreSQL on loopback, from whichever binaries are installed."""

import importlib.util
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.harness.servers import eventually, free_port, frozen


def postgres_bin():
    """The folder with initdb, or None if PostgreSQL or its driver is missing."""
    on_path = shutil.which("initdb")
    found = [on_path] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    usable = found and importlib.util.find_spec("psycopg")
    return Path(found[-1]).resolve().parent if usable else None


class Postgres:
    """A primary, or a standby that starts as a copy of the one that it is `following`."""

    def __init__(self, following=None):
        self.port = free_port()
        self.running = False
        self._following = following
        self._numbers = itertools.count()
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="croupier-postgres-"))
        self._data = self._folder / "data"
        if self.user:
            shutil.chown(self._folder, self.user)
        if self._following:
            self._run("pg_basebackup", "-d", self._following.url(), "-c", "fast", "--no-sync")
            self.follow(self._following)
        else:
            self._run("initdb", "-U", "croupier", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
            self._configure("wal_retrieve_retry_interval = '100ms'")
        self.start()
        return self

    def __exit__(self, *exception):
        if self.running:
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k ''"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)
        self.running = True

    def stop(self, mode="immediate"):
        """The default mode is like a crash: there is no checkpoint, and clients get no warning."""
        self._run("pg_ctl", "stop", "-w", "-m", mode)
        self.running = False

    def frozen(self):
        return frozen(int((self._data / "postmaster.pid").read_text().split()[0]))

    def follow(self, primary):
        """Become a standby of `primary` at the next start."""
        self._configure(f"primary_conninfo = '{primary.url()}'")
        (self._data / "standby.signal").touch()

    def promote(self):
        self._run("pg_ctl", "promote", "-w")

    def set(self, name, value):
        """Change a setting for every session, present and future."""
        self.execute(self.url(), f"ALTER SYSTEM SET {name} = '{value}'")
        self.execute(self.url(), "SELECT pg_reload_conf()")
        setting = f"SELECT setting FROM pg_settings WHERE name = '{name}'"
        eventually(lambda: self.execute(self.url(), setting) == [(str(value),)])

    def new_database(self, options=""):
        name = f"test_{next(self._numbers)}"
        self.execute(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    @staticmethod
    def execute(url, sql):
        import psycopg

        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def url(self, name="postgres"):
        return f"postgresql://croupier@127.0.0.1:{self.port}/{name}"

    def _configure(self, line):
        with (self._data / "postgresql.conf").open("a") as settings:
            print(line, file=settings)

    def _run(self, program, *arguments):
        # subprocess's `user` option would fork, and gRPC's threads do not survive a fork.
        as_user = ["setpriv", "--reuid", self.user] if self.user else []
        done = subprocess.run(
            [*as_user, postgres_bin() / program, "-D", self._data, *arguments],
            cwd=self._folder,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def pgbouncer(postgres, url, **settings):
    """A PgBouncer in front of `postgres`. Yields the URL of the same database through it."""

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    if not (program := shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        pytest.skip("PgBouncer is not installed")
    port = free_port()
    settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
    settings |= {"auth_type": "any", "ignore_startup_parameters": "options"}
    lines = ["[databases]", f"* = host=127.0.0.1 port={postgres.port} user=croupier", "[pgbouncer]"]
    lines += [f"{name} = {value}" for name, value in settings.items()]
    as_user = ["setpriv", "--reuid", postgres.user] if postgres.user else []
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
        print(*lines, sep="\n", file=file, flush=True)
        Path(file.name).chmod(0o644)
        with subprocess.Popen([*as_user, program, "--quiet", file.name]) as process:
            try:
                eventually(is_listening)
                yield url.replace(f":{postgres.port}/", f":{port}/")
            finally:
                process.kill()


class Replicated:
    """A primary and its synchronous standby. `url` names both, with the original primary first."""

    def __enter__(self):
        with ExitStack() as stack:
            self.primary = stack.enter_context(Postgres())
            self.primary.set("fsync", "off")  # or each recovery would first sync every file
            self.standby = stack.enter_context(Postgres(following=self.primary))
            self._stack = stack.pop_all()
        hosts = f"127.0.0.1:{self.primary.port},127.0.0.1:{self.standby.port}"
        self.url = f"postgresql://croupier@{hosts}/postgres"
        self._make_synchronous()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def fail_over(self):
        """Lose the primary for good. The standby takes over with whatever had reached it."""
        self.primary.stop()
        if not self.standby.running:
            self.standby.start()
        self._promote()
        self.standby = None

    def switch_over(self):
        """Swap their roles cleanly. The old primary stays up, as the standby."""
        self.primary.stop("fast")
        self.primary.follow(self.standby)
        self.primary.start()
        self._promote()
        self._make_synchronous()

    def waiting_commits(self):
        """The process ids of the sessions whose commits are waiting for the standby."""
        waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        return [pid for (pid,) in Postgres.execute(self.primary.url(), waiting)]

    def _promote(self):
        self.standby.set("synchronous_standby_names", "")
        self.standby.promote()
        self.primary, self.standby = self.standby, self.primary

    def _make_synchronous(self):
        self.primary.set("synchronous_standby_names", "*")
        state = "SELECT sync_state FROM pg_stat_replication"
        eventually(lambda: Postgres.execute(self.primary.url(), state) == [("sync",)])
