"""Moves at old tables and among many, beside fresh ones; and memory with many watchers."""

import asyncio
import os
import random
import statistics
import tempfile
from pathlib import Path

import psutil
import uvloop

from croupier import v1
from croupier_server.domain.blackjack import opening, play, seats
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.rules import VEGAS, Action
from croupier_server.rpc.access import ANYONE
from croupier_server.store import tables
from croupier_server.store.sqlite import SqliteStore
from croupier_server.store.transaction import Transaction
from tests.bench.load import CALLERS, PLAYER, Load
from tests.servers import Server

TABLES = 100_000
PAST_EVENTS = 100_000
IN_PLAY = 3200
"""Moves go round this many of the tables, so that none is still fresh in the server's memory."""
WATCHERS = 1000
PASSES = 9


def report():
    with tempfile.TemporaryDirectory() as folder:
        old, many = uvloop.run(_fill(Path(folder, "full.db")))
        with Server(f"{folder}/fresh.db") as fresh, Server(f"{folder}/full.db") as full:
            (aged, crowded), memory = uvloop.run(_measure(fresh, full, old, many))
    yield f"A move after {PAST_EVENTS:,} events", f"{aged:.2f} times a fresh one"
    yield f"A move among {TABLES:,} tables", f"{crowded:.2f} times a fresh one"
    yield f"Memory with those and {WATCHERS:,} watchers", f"{memory / 1e6:.0f} MB"


async def _fill(path):
    """Straight into the store, a row of events for each move, as the server would write them."""
    store, rng = SqliteStore(path), random.Random(1)

    def new_table(session, events):
        tx = Transaction(session, ANYONE)
        opened = opening.open_table(VEGAS, tx.now, os.urandom)
        seats.join(opened, PLAYER, 10**12)
        stored = tables.create_table(tx, "", opened)
        while stored.value.last_event < events:
            move = Move(stored.value, tx.now, os.urandom)
            if offered := move.table.seats[0].offered:
                play.act(move, PLAYER, Action.STAND if Action.STAND in offered else Action.DECLINE)
            else:
                seats.bet(move, PLAYER, 10)
            tables.save_move(tx, stored, move)
        return stored.id

    def create(events):
        return store.write(lambda session: new_table(session, events))

    old = [await create(PAST_EVENTS) for _ in range(CALLERS)]
    in_play = set(rng.sample(range(TABLES), IN_PLAY))
    ids = await asyncio.gather(
        *(create(rng.randint(10, 60) * (n in in_play)) for n in range(TABLES))
    )
    await store.close()
    return old, [ids[n] for n in in_play]


async def _measure(fresh_server, full_server, old_ids, many_ids):
    fresh, full = Load(fresh_server), Load(full_server)

    async def views(ids):
        return [(await full.stub.GetTable(v1.GetTableRequest(table_id=one))).table for one in ids]

    new, old, many = await fresh.new_tables(), await views(old_ids), await views(many_ids)
    await fresh.unary_moves(new, 640)
    ratios = []
    for _ in range(PASSES):
        aged = await full.unary_moves(old, 1600)
        base = await fresh.unary_moves(new, 1600)
        crowded = await full.unary_moves(many, IN_PLAY)
        ratios.append((aged.cpu / base.cpu, crowded.cpu / base.cpu))

    async def follow(table):
        request = v1.WatchEventsRequest(table_id=table.id, after=table.last_event)
        watch = full.stub.WatchEvents(request)
        await watch.read()
        return watch

    watching = [asyncio.create_task(follow(table)) for table in many[:WATCHERS]]
    await asyncio.sleep(0)
    await full.unary_moves(many, IN_PLAY)
    watches = await asyncio.gather(*watching)
    memory = psutil.Process(full_server.process.pid).memory_info().rss
    assert not any(watch.done() for watch in watches)
    for watch in watches:
        watch.cancel()
    await asyncio.gather(fresh.channel.close(), full.channel.close())
    await asyncio.sleep(0.5)  # for the last of gRPC's callbacks, which need this loop
    return map(statistics.median, zip(*ratios, strict=True)), memory
