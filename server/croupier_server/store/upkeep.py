"""What the server does unasked: firing timers, pruning, and expiring idle things.

Every step is small and checks again what it is about to do, so any number of servers can run it at
once.
"""

import asyncio
import itertools
import logging
import time
from collections.abc import Awaitable
from functools import partial
from typing import Any, TypeVar

from croupier_server.domain.blackjack import play
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store import closing, tables
from croupier_server.store.commands import Command
from croupier_server.store.database import Database, marks, now
from croupier_server.store.feed.chunks import has_unnumbered
from croupier_server.store.owners import Owner
from croupier_server.store.store import Store
from croupier_server.store.things import KINDS, Kind
from croupier_server.store.transaction import Transaction

T = TypeVar("T")

RETENTION = 25 * 60 * 60 * 1000
"""For request ids and deleted tables' events: the promised day, and an hour for clock skew."""
FEED_RETENTION = (7 * 24 + 1) * 60 * 60 * 1000

_STEP = 100
_REST_PER_WORK, _LONGEST_REST_SECONDS = 6, 0.1
_TIMERS_AT_ONCE = 1000
_UNREADABLE = (Reason.STORAGE_DAMAGED, Reason.STORAGE_NEWER)
_SET_ASIDE_SECONDS = 60

log = logging.getLogger(__name__)


class Timers:
    """Each timer goes its own way, so one that is locked or unreadable holds up no other."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._firing: set[str] = set()
        self._set_aside: set[str] = set()

    async def fire_those_due(self) -> None:
        due = await self._store.database.query(
            "SELECT id, owner FROM things WHERE deadline <= ? ORDER BY deadline LIMIT ?",
            *(now(), _TIMERS_AT_ONCE + len(self._set_aside)),
        )
        for table_id, owner in due:
            if table_id not in self._firing and table_id not in self._set_aside:
                self._firing.add(table_id)
                command = Command(Owner(owner), [table_id], partial(_time_out, table_id))
                fired = self._store.scheduler.submit_own(command)
                fired.add_done_callback(partial(self._fired, table_id))

    def _fired(self, table_id: str, outcome: "asyncio.Future[bytes]") -> None:
        self._firing.remove(table_id)
        error = outcome.exception()
        if error is None or (isinstance(error, Refusal) and error.reason not in _UNREADABLE):
            return
        if isinstance(error, Refusal):
            log.warning("A timer is set aside: %s", error, extra={"table": table_id})
        else:
            log.error("A timer failed", exc_info=error, extra={"table": table_id})
        self._set_aside.add(table_id)
        outcome.get_loop().call_later(_SET_ASIDE_SECONDS, self._set_aside.remove, table_id)


async def prune(database: Database) -> None:
    """Forget old request ids and feed entries, and the remains of things deleted long ago."""
    cutoff = now() - RETENTION
    old = "SELECT scope FROM requests WHERE time < ? ORDER BY time LIMIT ?"
    while await database.query(old, cutoff, 1):
        await _gently(
            database.execute(f"DELETE FROM requests WHERE scope IN ({old})", cutoff, _STEP)
        )
    gone = "SELECT id FROM things WHERE deleted < ? ORDER BY deleted LIMIT ?"
    while rows := await database.query(gone, cutoff, _STEP):
        await _purge(database, [thing_id for (thing_id,) in rows])
    for (owner,) in await database.query("SELECT DISTINCT owner FROM counts"):
        await _prune_feed(database, owner)


async def expire(store: Store, idle_milliseconds: int) -> None:
    """Delete the things that have not changed for that long."""
    cutoff, after = now() - idle_milliseconds, ""
    # An index on `changed` would slow every move, so this walks all the things in short steps.
    walk = "SELECT id, owner, kind, changed, deleted FROM things WHERE id > ? ORDER BY id LIMIT ?"
    while rows := await _gently(store.database.query(walk, after, _STEP)):
        after = rows[-1][0]
        idle = [
            _expire(store, Owner(owner), KINDS[kind], thing_id, cutoff)
            for thing_id, owner, kind, changed, deleted in rows
            if changed < cutoff and deleted is None and kind in KINDS
        ]
        await _gently(asyncio.gather(*idle))


async def _gently(step: Awaitable[T]) -> T:
    """Rest after a step for several times as long as it took, to leave callers most of the time."""
    started = time.monotonic()
    result = await step
    await asyncio.sleep(min(_REST_PER_WORK * (time.monotonic() - started), _LONGEST_REST_SECONDS))
    return result


def _time_out(table_id: str, tx: Transaction) -> bytes:
    stored, move = tables.start_move(tx, table_id)
    play.time_out(move)
    tables.save_move(tx, stored, move)
    return b""


async def _prune_feed(database: Database, owner: str) -> None:
    """From the start only, so that the rest has no gap. The last chunk to go is left, empty."""
    if await has_unnumbered(database, owner):
        await database.number_feed(owner)
    of_owner = "FROM feed WHERE owner = ? AND position"
    oldest = f"SELECT position, time, length(record) {of_owner} > 0 ORDER BY position LIMIT ?"
    cutoff = now() - FEED_RETENTION
    while True:
        chunks = await database.query(oldest, owner, _STEP)
        lapsed = list(itertools.takewhile(lambda chunk: chunk[1] < cutoff, chunks))
        if not any(size for *_, size in lapsed):
            return
        last = lapsed[-1][0]
        await _gently(database.execute(f"DELETE {of_owner} BETWEEN 1 AND ?", owner, last - 1))
        emptying = "UPDATE feed SET record = ? WHERE owner = ? AND position = ?"
        await _gently(database.execute(emptying, b"", owner, last))


async def _purge(database: Database, ids: list[str]) -> None:
    those = f"IN ({marks(ids)})"
    while await _gently(
        database.execute(
            "DELETE FROM events WHERE (table_id, last_number) IN "
            f"(SELECT table_id, last_number FROM events WHERE table_id {those} LIMIT ?)",
            *(*ids, _STEP),
        )
    ):
        pass
    await _gently(database.execute(f"DELETE FROM holdings WHERE deck_id {those}", *ids))
    await _gently(database.execute(f"DELETE FROM things WHERE id {those}", *ids))


async def _expire(store: Store, owner: Owner, kind: Kind[Any], thing_id: str, cutoff: int) -> None:
    def delete_if_idle(tx: Transaction) -> bytes:
        if tx.row(kind, thing_id).changed < cutoff:
            tx.load(kind, thing_id)  # what cannot be read is left for the operator
            closing.delete(tx, kind, thing_id)
        return b""

    try:
        await store.scheduler.submit_own(Command(owner, [thing_id], delete_if_idle))
    except Refusal as refusal:
        if refusal.reason is not kind.missing:
            log.warning("An idle thing is kept: %s", refusal, extra={kind.name: thing_id})
