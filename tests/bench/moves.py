"""What a durable move costs the server, and how many each store serves."""

import statistics
import tempfile

import uvloop

from tests.bench.load import Load
from tests.postgres import Postgres, postgres_bin
from tests.servers import Server

PASSES = 11


def report_cost():
    with tempfile.TemporaryDirectory() as folder, Server(f"{folder}/croupier.db") as server:
        passes = uvloop.run(_in_turns(server))
    empty = statistics.median(one[0].cpu for one in passes)
    yield "Yardstick: server CPU for a health check", f"{empty * 1e6:.0f} µs"
    for place, label in [(1, "A durable unary move"), (2, "A durable move on the stream")]:
        ratios = [one[place].cpu / one[0].cpu for one in passes]
        spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
        yield label, f"{statistics.median(ratios):.2f} empty calls {spread}"


async def _in_turns(server):
    """Short turns, so that a machine whose speed drifts slows all three alike."""
    async with Load(server) as load:
        tables = await load.new_tables()
        await load.unary_moves(tables, 1600)
        return [
            (
                await load.empty_calls(3200),
                await load.unary_moves(tables, 1600),
                await load.stream_moves(tables, 3200),
            )
            for _ in range(PASSES)
        ]


def report_stores():
    with tempfile.TemporaryDirectory() as folder:
        yield from _throughput("SQLite", f"{folder}/croupier.db")
    if postgres_bin() is None:
        yield "PostgreSQL", "not installed"
        return
    with Postgres() as postgres:
        yield from _throughput("PostgreSQL", postgres.new_database())


def _throughput(store, database):
    async def measure(server):
        async with Load(server) as load:
            tables = await load.new_tables()
            await load.unary_moves(tables, 320)
            return await load.unary_moves(tables, 4800), await load.stream_moves(tables, 4800)

    with Server(database) as server:
        costs = uvloop.run(measure(server))
    for way, cost in zip(["unary", "stream"], costs, strict=True):
        latency = f"p50 {cost.p50 * 1e3:.0f} ms, p99 {cost.p99 * 1e3:.0f} ms"
        yield f"{store}, {way}", f"{cost.rate:,.0f} moves/s, {latency}"
