"""Builds large databases in seconds, by copying a few real rows with SQL.

The rows are written by the oldest release, because its schema never changes, so neither does the
SQL here. Today's server then upgrades the file as it would any user's.
"""

import os

from tests.harness.databases import connect, rewritten
from tests.harness.load import Line, players, run
from tests.harness.servers import Server, administer
from tests.release import checkout

_COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :count) "


class Filling:
    """A SQLite file whose things all belong to the owner `default`."""

    def __init__(self, path):
        self.path, code = path, path.with_name("release")
        if not checkout.unpack(code, checkout.RELEASES[0]):
            raise SystemExit("Large databases need the project's git history.")
        with Server(path, **checkout.environment(code)) as server:
            self._sample = run(_play_a_little(server))

    def add_tables(self, count):
        """Add copies of a table that has seen a few rounds, without its events."""
        self._execute(
            _COUNTING + "INSERT INTO things SELECT lower(hex(randomblob(16))), owner, kind, key, "
            "created + i, changed, version, deadline, deleted, record "
            "FROM n, things WHERE id = :id",
            count=count,
            id=self._sample.id,
        )

    def add_tables_with_events(self, count, events):
        """Add copies that each hold at least this many events, and return their ids."""
        span = self._sample.last_event
        repeats = -(-events // span)
        ids = [os.urandom(16).hex() for _ in range(count)]
        with connect(self.path) as file:
            file.execute("BEGIN")
            _, *row, record = file.execute(
                "SELECT * FROM things WHERE id = ?", [self._sample.id]
            ).fetchone()
            record = rewritten(record, lambda table: table.update(last_event=span * repeats))
            for one in ids:
                file.execute(f"INSERT INTO things VALUES (?{', ?' * 9})", [one, *row, record])
                file.execute(
                    _COUNTING + "INSERT INTO events SELECT :new, last_number + (i - 1) * :span, "
                    "time, record FROM n, events WHERE table_id = :id",
                    {"count": repeats, "new": one, "span": span, "id": self._sample.id},
                )
            file.execute("COMMIT")
        return ids

    def add_stale_requests(self, count):
        """Add stored replies from long ago, which a server prunes as soon as it starts."""
        self._execute(
            _COUNTING + "INSERT INTO requests SELECT randomblob(16), fingerprint, i, reply "
            "FROM n, (SELECT * FROM requests LIMIT 1)",
            count=count,
        )

    def upgraded(self, url=None):
        """The file in today's format, or a copy of it in an empty PostgreSQL database."""
        administer(self.path, "keys", "list")
        if url:
            administer(self.path, "copy-to-postgres", url)
        return url or self.path

    def _execute(self, sql, **parameters):
        with connect(self.path) as file:
            file.execute(sql, parameters)


async def _play_a_little(server):
    async with Line(server.address) as line:
        tables = await line.new_tables(1)
        (move,) = players(tables, [line.unary])
        for _ in range(10):
            await move()
        return tables[0]
