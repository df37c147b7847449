"""Simulations on a real Dask cluster."""

import asyncio
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import psutil
import pytest

import croupier
from croupier_server.analysis.analyst import Analyst
from croupier_server.analysis.ranges import Ranges
from tests.harness.clusters import Cluster
from tests.harness.expect import refused
from tests.harness.servers import ROOT, Server, clean_environment, eventually, run

COUNTING = croupier.counting("hi_lo", ramp={0: 1, 2: 8}, illustrious_18=True)


@pytest.fixture
def cluster():
    with Cluster() as started:
        yield started


@contextmanager
def served(cluster, folder):
    with (
        Server(folder / "croupier.db", "--cluster", cluster.address) as server,
        croupier.Client(server.address) as client,
    ):
        yield client
        assert server.log_entries  # every line is JSON, whatever Dask had to say


def simulate(client, rounds):
    return client.simulate("vegas", rounds, seed=7, counting=COUNTING)


def is_idle(worker):
    return psutil.Process(worker.pid).cpu_percent(0.5) < 10


@pytest.mark.long
def test_a_cluster_is_refused_until_it_is_up_and_then_gives_the_local_result(
    cluster, client, tmp_path
):
    with served(cluster, tmp_path) as remote:
        with refused("CLUSTER_UNAVAILABLE", f"{cluster.address} is down"):
            next(simulate(remote, 1000))
        assert remote.evaluate_hand("vegas", "T 6", "T") == client.evaluate_hand(
            "vegas", "T 6", "T"
        )
        cluster.start_scheduler()
        with refused("CLUSTER_UNAVAILABLE", "has no workers"):
            next(simulate(remote, 1000))
        cluster.start_workers(1)
        assert list(simulate(remote, 10**7 + 1))[-1] == list(simulate(client, 10**7 + 1))[-1]


@pytest.mark.long
def test_a_worker_killed_in_mid_run_does_not_change_the_result(cluster, client, tmp_path):
    rounds = 10**9 + 1
    cluster.start_scheduler()
    doomed, _ = cluster.start_workers(2)
    with served(cluster, tmp_path) as remote:
        replies = simulate(remote, rounds)
        assert next(replies).rounds < rounds / 2
        assert not is_idle(doomed)
        doomed.kill()
        *progress, result = replies
    assert [reply.rounds for reply in progress] == sorted({reply.rounds for reply in progress})
    assert progress
    assert result == list(simulate(client, rounds))[-1]
    assert (result.rounds, result.done) == (rounds, True)


@pytest.mark.long
def test_only_a_cluster_takes_ten_trillion_rounds_and_cancelling_frees_it(
    cluster, client, tmp_path
):
    cluster.start_scheduler()
    (worker,) = cluster.start_workers(1)
    with served(cluster, tmp_path) as remote:
        for taker, most in [(client, 10**11), (remote, 10**13)]:
            with refused("LIMIT_EXCEEDED", f"is {most:,},"):
                next(simulate(taker, most + 1))
        with closing(simulate(remote, 10**13)) as replies:
            assert next(replies).rounds < next(replies).rounds
            assert not is_idle(worker)
        eventually(lambda: is_idle(worker))
        assert next(simulate(remote, 1000)).done


@pytest.mark.long
@pytest.mark.parametrize(
    ("victim", "blow", "saying"),
    [
        ("scheduler", signal.SIGKILL, "is down"),
        ("scheduler", signal.SIGSTOP, "is down"),
        ("worker", signal.SIGKILL, "has no workers"),
    ],
)
def test_a_cluster_lost_in_mid_run_is_an_error_until_it_is_back(
    cluster, tmp_path, victim, blow, saying
):
    processes = {"scheduler": cluster.start_scheduler(), "worker": cluster.start_workers(1)[0]}
    with served(cluster, tmp_path) as remote:
        replies = simulate(remote, 10**11)
        next(replies)
        processes[victim].send_signal(blow)
        with refused("CLUSTER_UNAVAILABLE", saying):
            list(replies)
        for process in processes.values():
            process.kill()
            process.wait()
        cluster.start_scheduler()
        cluster.start_workers(1)
        assert next(simulate(remote, 1000)).done


@pytest.mark.long
def test_a_restart_of_the_cluster_is_called_a_restart(cluster):
    import distributed

    async def story():
        workers = Analyst.open(1, cluster.address).cluster
        await workers.connect()
        job = asyncio.create_task(workers.run(time.sleep, 600))
        async with distributed.Client(cluster.address, asynchronous=True) as operator:
            while not any((await operator.processing()).values()):
                await asyncio.sleep(0.02)
            await operator.restart(wait_for_workers=False)
        with refused("CLUSTER_UNAVAILABLE", "was restarted"):
            await job
        await asyncio.to_thread(cluster.start_workers, 1)
        await workers.connect()
        assert await workers.run(abs, -1) == 1
        await workers.close()

    cluster.start_scheduler()
    cluster.start_workers(1)
    asyncio.run(asyncio.wait_for(story(), 120))


@pytest.mark.long
def test_a_worker_with_other_code_is_named(cluster, tmp_path):
    other = shutil.copytree(ROOT / "server", tmp_path / "other")
    with (other / "croupier_server/analysis/jobs.py").open("a") as source:
        source.write("CHANGED = True\n")
    cluster.start_scheduler()
    cluster.start_workers(1, PYTHONPATH=str(other))
    with (
        served(cluster, tmp_path) as remote,
        refused("CLUSTER_UNAVAILABLE", rf"runs Croupier {croupier.__version__}\+.*same version"),
    ):
        next(simulate(remote, 1000))


@pytest.mark.parametrize("address", ["scheduler", "http://127.0.0.1:8786"])
@pytest.mark.long
def test_a_bad_address_is_one_line(tmp_path, address):
    ended = run("croupier-server", "--database", tmp_path / "c.db", "--cluster", address)
    assert (ended.returncode, ended.stderr) == (
        1,
        f"croupier-server: Write --cluster as tcp://SCHEDULER:8786, not {address!r}.\n",
    )


def test_a_missing_extra_is_one_line_that_says_what_to_install(cluster, tmp_path):
    without_dask = "import sys; sys.modules['distributed'] = None\n"
    without_dask += "from croupier_server.command import main; main()"
    flags = ["--database", tmp_path / "c.db", "--cluster", cluster.address]
    ended = subprocess.run(
        [sys.executable, "-c", without_dask, *flags],
        capture_output=True,
        text=True,
        env=clean_environment(),
        timeout=60,
    )
    (line,) = ended.stderr.splitlines()
    assert "pip install '.[dask]'" in line


@pytest.mark.parametrize("pieces", [1, 7, 5000])
def test_ranges_cover_each_piece_once_and_shrink_only_near_the_end(pieces):
    ranges, taken = Ranges(pieces), []
    ranges.piece_seconds = 0.01
    while ranges:
        taken.append(ranges.take(seconds=1.5, workers=4))
    assert [index for one in taken for index in one] == list(range(pieces))
    assert all(len(one) == 150 for one in taken if one.start <= pieces - 4 * 150)
    assert len(taken[-1]) == 1
