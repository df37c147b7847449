"""What the server does unasked: firing timers, pruning, and expiring idle things.

Every step is a small transaction that checks again what it is about to do, so any number of
servers can run it at once.
"""

import asyncio
import logging
from functools import partial

from croupier_server.domain.blackjack import play
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store import tables
from croupier_server.store.interface import Session, Store, now
from croupier_server.store.owners import Owner
from croupier_server.store.things import KINDS, TABLE
from croupier_server.store.transaction import Transaction

RETENTION = 25 * 60 * 60 * 1000
"""For request ids and deleted tables' events: the promised day, and an hour for clock skew."""

_BATCH = 200

log = logging.getLogger(__name__)


async def fire_timers(store: Store) -> None:
    def due(session: Session) -> list[tuple[str, str]]:
        return session.execute(
            "SELECT id, owner FROM things WHERE deadline <= ? ORDER BY deadline LIMIT ?",
            (now(), _BATCH),
        ).fetchall()

    while overdue := await store.read(due):
        await asyncio.gather(*(store.write(partial(_time_out, *table)) for table in overdue))
        if len(overdue) < _BATCH:
            break


async def prune(store: Store) -> None:
    """Forget old request ids, and what is left of things deleted long enough ago."""
    for step in (_prune_requests, _purge_deleted):
        while await store.write(partial(step, now() - RETENTION)):
            pass


async def expire(store: Store, idle_milliseconds: int) -> None:
    """Delete the decks, hands and tables that have not changed for that long."""
    cutoff = now() - idle_milliseconds
    after = ""
    # An index on `changed` would slow every move, so this walks all the things in short steps.
    while rows := await store.read(partial(_last_changes, after)):
        after = rows[-1][0]
        idle = [thing for thing, changed in rows if changed < cutoff]
        await asyncio.sleep(0)
        await asyncio.gather(*(store.write(partial(_expire, thing, cutoff)) for thing in idle))


def _time_out(table_id: str, owner: str, session: Session) -> None:
    tx = Transaction(session, Owner(owner))
    try:
        stored, move = tables.start_move(tx, table_id)
    except Refusal as refusal:
        # One unreadable table must not stay at the head of the queue for ever.
        if refusal.reason is Reason.STORAGE_DAMAGED:
            log.error("A table cannot be read, so its timer is stopped", extra={"table": table_id})
            session.execute("UPDATE things SET deadline = NULL WHERE id = ?", (table_id,))
        return
    play.time_out(move)
    tables.save_move(tx, stored, move)


def _prune_requests(cutoff: int, session: Session) -> bool:
    return bool(
        session.execute(
            "DELETE FROM requests WHERE scope IN "
            "(SELECT scope FROM requests WHERE time < ? LIMIT ?)",
            (cutoff, _BATCH),
        ).rowcount
    )


def _purge_deleted(cutoff: int, session: Session) -> bool:
    rows = session.execute(
        "SELECT id FROM things WHERE deleted < ? ORDER BY deleted, id LIMIT ?", (cutoff, _BATCH)
    ).fetchall()
    room = _BATCH
    for (thing_id,) in rows:
        room -= session.execute(
            "DELETE FROM events WHERE table_id = ? AND last_number IN "
            "(SELECT last_number FROM events WHERE table_id = ? ORDER BY last_number LIMIT ?)",
            (thing_id, thing_id, room),
        ).rowcount
        if not room:
            break
        session.execute("DELETE FROM holdings WHERE deck_id = ?", (thing_id,))
        session.execute("DELETE FROM things WHERE id = ?", (thing_id,))
    return bool(rows)


def _last_changes(after: str, session: Session) -> list[tuple[str, int]]:
    return session.execute(
        "SELECT id, changed FROM things WHERE id > ? AND deleted IS NULL ORDER BY id LIMIT ?",
        (after, _BATCH),
    ).fetchall()


def _expire(thing_id: str, cutoff: int, session: Session) -> None:
    row = session.execute(
        "SELECT owner, kind FROM things WHERE id = ? AND changed < ? AND deleted IS NULL"
        + session.for_update,
        (thing_id, cutoff),
    ).fetchone()
    if row is None:
        return
    tx, kind = Transaction(session, Owner(row[0])), KINDS[row[1]]
    try:
        if kind is TABLE:
            tables.delete_table(tx, thing_id)
        else:
            tx.delete(tx.load(kind, thing_id))
    except Refusal:
        log.error("An idle thing cannot be read, so it is kept", extra={kind.name: thing_id})
