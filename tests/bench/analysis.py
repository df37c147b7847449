"""Exact values and simulation: in the kernels, across workers, and beside live play."""

import statistics
import tempfile
import time
from contextlib import closing

import croupier
from tests.bench import exact, simulation
from tests.bench.rigs import wait_for_idle_workers
from tests.harness.load import NEW_TABLE, next_move
from tests.harness.servers import Server

ROUNDS = 100_000_000
MOVES = 300
PASSES = 5


def report():
    # The two sides of a ratio alternate, and each keeps its best time, so that a moment when the
    # machine is busy does not skew the ratio.
    passes = [(simulation.yardstick(), exact.measure()) for _ in range(PASSES)]
    units, all_seconds = zip(*passes, strict=True)
    unit = min(units)
    seconds = {name: min(one[name] for one in all_seconds) for name in all_seconds[0]}
    yield "Yardstick: one NumPy shuffle of 312 cards", f"{unit * 1e6:.2f} µs"
    yield from simulation.report(unit)
    edge = seconds["edge"]
    yield "Exact house edge, not cached", f"{edge * 1e3:.1f} ms, {edge / unit:,.0f} yardsticks"
    for name in ("hand", "pair"):
        figure = f"{seconds[name] * 1e6:.0f} µs, 1/{edge / seconds[name]:.0f} of the edge"
        yield f"One {name} on a new composition", figure
    yield from _through_a_server()


def _through_a_server():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(f"{folder}/1.db", "--workers", 1) as single,
        Server(f"{folder}/2.db", "--workers", 2) as double,
        croupier.Client(single.address) as one,
        croupier.Client(double.address) as two,
    ):
        times = [(_simulating(one), _simulating(two)) for _ in range(1 + PASSES)][1:]
        yield "Gain from a second worker", f"{statistics.median(a / b for a, b in times):.2f} times"
        pairs = []
        for _ in range(PASSES):
            idle = _median_move(two)
            with closing(two.simulate("vegas", 10**11)) as running:
                next(running)
                pairs.append((idle, _median_move(two)))
            wait_for_idle_workers(double)
        idle, busy = map(statistics.median, zip(*pairs, strict=True))
        figure = f"{busy * 1e3:.2f} ms, {busy / idle:.2f} times idle"
        yield "Median move during a simulation", figure


def _simulating(client):
    started = time.perf_counter()
    *_, result = client.simulate("vegas", ROUNDS, seed=1)
    assert result.done
    return time.perf_counter() - started


def _median_move(client):
    stub, waits = client.stubs.blackjack, []
    table = stub.CreateTable(NEW_TABLE).table
    for _ in range(MOVES):
        command, request = next_move(table)
        sent = time.perf_counter()
        table = (stub.Act if command == "act" else stub.PlaceBet)(request).table
        waits.append(time.perf_counter() - sent)
    return statistics.median(waits)
