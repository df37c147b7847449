"""Another owner's slowest move, in the server's CPU time, beside each of the costliest crowds."""

import time

import psutil

import croupier
from tests.bench.rigs import Rig
from tests.harness.calls import PATIENCE, new_table
from tests.harness.heavy import CROWDS
from tests.harness.servers import add_key, free_port

LONGEST_SECONDS = 6


def report():
    for name, crowd in CROWDS.items():
        with Rig() as rig:
            database, http = rig.folder / "croupier.db", f"127.0.0.1:{free_port()}"
            keys = [add_key(database, owner) for owner in ("loud", "quiet")]
            server = rig.server(database, "--http", http)
            server.http = http
            loud, quiet = (
                rig.enter_context(croupier.Client(server.address, api_key=key, timeout=PATIENCE))
                for key in keys
            )
            seat = new_table(quiet).seat("ada")
            with crowd(server, loud) as share_done:
                slowest = max(_moves(server, seat, share_done))
            memory = server.peak_memory() / 1e6
        yield f"Beside {name}", f"{slowest:.2f} s, and a peak of {memory:.0f} MB"


def _moves(server, seat, share_done):
    """Yield the CPU seconds that the server spent, on anyone, during each move."""
    process, end = psutil.Process(server.process.pid), time.monotonic() + LONGEST_SECONDS
    while True:
        before = sum(process.cpu_times()[:2])
        seat.add_chips(1)
        yield sum(process.cpu_times()[:2]) - before
        if share_done() == 1 or time.monotonic() > end:
            return
