"""Two Dask workers on this machine against two local ones, each behind a server."""

import statistics
import tempfile
import time

import croupier
from tests.harness.clusters import Cluster
from tests.harness.servers import Server

SECONDS = 6
PASSES = 3


def report():
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster() as cluster,
        Server(f"{folder}/1.db", "--workers", 2) as alone,
        Server(f"{folder}/2.db", "--cluster", cluster.address) as sending,
        croupier.Client(alone.address) as local,
        croupier.Client(sending.address) as remote,
    ):
        cluster.start_scheduler()
        cluster.start_workers(2, niceness=10)  # the priority that local workers have
        for client in (local, remote):
            _rate(client, 10**8)  # the workers load their kernels
        rounds = round(SECONDS * _rate(local, 10**8))
        pairs = [(_rate(local, rounds), _rate(remote, rounds)) for _ in range(PASSES)]
    local_rate, remote_rate = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(there / here for here, there in pairs)
    yield "Two local workers", f"{local_rate / 1e6:.0f} M rounds/s"
    yield "Two Dask workers", f"{remote_rate / 1e6:.0f} M rounds/s, {ratio:.2f} of local"


def _rate(client, rounds):
    started = time.perf_counter()
    *_, result = client.simulate("vegas", rounds, seed=1)
    assert result.done
    return rounds / (time.perf_counter() - started)
