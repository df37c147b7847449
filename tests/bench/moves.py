"""What a durable move costs the server, and how many each store serves."""

from contextlib import AsyncExitStack

from tests.bench.rigs import Rig
from tests.harness.load import CALLERS, Line, in_turns, median, ratio, run

WAYS = {
    "unary": lambda line: [line.unary] * CALLERS,
    "a stream each": lambda line: [line.stream() for _ in range(CALLERS)],
    f"{CALLERS} in flight on one stream": lambda line: [line.stream()] * CALLERS,
}
"""For each way of sending moves, a function that makes its senders."""


def report_cost():
    """The server's CPU time for a move on SQLite, in empty calls.

    An empty call is a gRPC health check, which crosses the transport and does no other work.
    """
    with Rig() as rig:
        costs = run(_every_way({"SQLite": rig.server(rig.folder / "croupier.db")}, passes=9))
    empty = costs["SQLite", "empty"]
    yield "Yardstick: server CPU for a health check", f"{median(empty, 'cpu') * 1e6:.0f} µs"
    for way in WAYS:
        cost = costs["SQLite", way]
        figure = f"{median(cost, 'cpu') * 1e6:.0f} µs, {ratio(cost, empty):.2f} empty calls"
        yield f"A move, {way}", figure
    floor = ratio(costs["SQLite", "empty commands"], empty)
    yield f"An empty command, {CALLERS} in flight", f"{floor:.2f} empty calls"


def report_bulk():
    """Moves sent many to a call, and unary moves from four times the usual callers."""

    async def measure(server):
        async with Line(server.address) as line:
            loads = {
                "unary": await line.new_players(),
                "bulk": [await line.new_bulk_player() for _ in range(CALLERS)],
                "many": await line.new_players([line.unary] * 4 * CALLERS),
            }
            return await in_turns({name: ([server], one) for name, one in loads.items()}, 7, 1)

    with Rig() as rig:
        costs = run(measure(rig.server(rig.folder / "croupier.db")))
    each = ratio(costs["bulk"], costs["unary"]) / CALLERS
    yield f"A move in a RunCommands of {CALLERS}", f"{each:.2f} unary moves"
    rate, gain = median(costs["many"], "rate"), ratio(costs["many"], costs["unary"], "rate")
    yield f"{4 * CALLERS} unary callers", f"{rate:,.0f} moves/s, {gain:.2f} times {CALLERS} callers"


def report_stores():
    with Rig() as rig:
        servers = {store: rig.server(url) for store, url in rig.empty_databases().items()}
        costs = run(_every_way(servers, passes=7))
    for store in servers:
        for way in WAYS:
            rate, p50, p99 = (median(costs[store, way], one) for one in ("rate", "p50", "p99"))
            latency = f"p50 {p50 * 1e3:.0f} ms, p99 {p99 * 1e3:.0f} ms"
            yield f"{store}, {way}", f"{rate:,.0f} moves/s, {latency}"
    if "PostgreSQL" not in servers:
        yield "PostgreSQL", "not installed"
        return
    for way in WAYS:
        times = ratio(costs["PostgreSQL", way], costs["SQLite", way])
        yield f"PostgreSQL's server CPU, {way}", f"{times:.2f} times SQLite's"


async def _every_way(servers, passes):
    async with AsyncExitStack() as stack:
        loads = {}
        for name, server in servers.items():
            line = await stack.enter_async_context(Line(server.address))
            loads[name, "empty"] = [server], line.empty_callers()
            loads[name, "empty commands"] = [server], line.empty_commanders()
            for way, senders in WAYS.items():
                loads[name, way] = [server], await line.new_players(senders(line))
        return await in_turns(loads, passes, seconds=0.6)


def report_slow_commits():
    """PostgreSQL's `commit_delay` stands in for a distant standby or a slow disk."""
    with Rig() as rig:
        if not (postgres := rig.postgres()):
            yield "PostgreSQL", "not installed"
            return
        url = postgres.new_database()
        first, second = rig.server(url), rig.server(url)
        postgres.set("commit_siblings", 0)
        postgres.set("commit_delay", 20_000)
        costs = run(_replicas({"one": {first: CALLERS}}))
        yield "With 20 ms commits", f"{median(costs['one'], 'rate'):,.0f} moves/s"
        postgres.set("commit_delay", 100_000)
        half = CALLERS // 2
        costs = run(_replicas({"one": {first: half}, "two": {first: half, second: half}}))
    for name, label in [("one", "one replica"), ("two", "two replicas")]:
        rate = median(costs[name], "rate")
        yield f"With 100 ms commits, {label} of {half} callers", f"{rate:,.0f} moves/s"
    yield "Gain from the second replica", f"{ratio(costs['two'], costs['one'], 'rate'):.2f} times"


async def _replicas(arrangements):
    """An arrangement gives each of its servers a number of callers."""
    async with AsyncExitStack() as stack:
        loads = {name: (list(servers), []) for name, servers in arrangements.items()}
        for name, servers in arrangements.items():
            for server, callers in servers.items():
                line = await stack.enter_async_context(Line(server.address))
                loads[name][1].extend(await line.new_players([line.unary] * callers))
        return await in_turns(loads, passes=3, seconds=2)
