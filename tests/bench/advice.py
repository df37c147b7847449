"""How long a player waits for advice while simulations fill every worker."""

import statistics
import tempfile
import time

import croupier
from croupier import v1
from tests.bench.rigs import wait_for_idle_workers
from tests.harness.load import NEW_TABLE, next_move
from tests.harness.servers import Server

SIMULATIONS = 16
QUESTIONS = 200
PASSES = 3


def report():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(f"{folder}/croupier.db") as server,
        croupier.Client(server.address) as client,
    ):
        _beside_simulations(client)  # every worker loads its kernels
        idle, busy = [], []
        for _ in range(PASSES):
            wait_for_idle_workers(server)
            idle += _waits(client)
            busy += _beside_simulations(client)
    unit = statistics.median(idle)
    yield "Median advice, idle", f"{unit * 1e3:.2f} ms"
    for label, wait in [
        (f"Median beside {SIMULATIONS} simulations", statistics.median(busy)),
        ("99th percentile beside them", statistics.quantiles(busy, n=100)[-1]),
    ]:
        yield label, f"{wait * 1e3:.2f} ms, {wait / unit:.1f} times idle"


def _beside_simulations(client):
    endless = v1.SimulateRequest(rules=v1.Rules(preset="vegas"), rounds=10**11)
    running = [client.stubs.strategy.Simulate(endless) for _ in range(SIMULATIONS)]
    try:
        for simulation in running:
            next(simulation)
        return _waits(client)
    finally:
        for simulation in running:
            simulation.cancel()


def _waits(client):
    """How long each question takes. Play goes on between them, so no answer is cached."""
    stub, waits = client.stubs.blackjack, []
    table = stub.CreateTable(NEW_TABLE).table
    while len(waits) < QUESTIONS:
        if v1.ACTION_STAND in table.seats[0].legal_actions:
            sent = time.perf_counter()
            client.stubs.strategy.GetAdvice(v1.GetAdviceRequest(table_id=table.id))
            waits.append(time.perf_counter() - sent)
        command, request = next_move(table)
        table = (stub.Act if command == "act" else stub.PlaceBet)(request).table
    return waits
