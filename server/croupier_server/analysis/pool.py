"""Worker processes. CPU-bound work in a thread would slow every move and outlive its deadline."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

from croupier_server.domain.errors import Reason, Refusal

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

log = logging.getLogger(__name__)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool:
    """Runs short, pure jobs, first come first served. A worker starts when it is first needed."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._turns = asyncio.Semaphore(size)
        # An executor breaks as a whole when a process dies, so each worker has its own.
        self._idle: list[ProcessPoolExecutor] = []
        self._closed = False

    async def run(self, job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        for _ in range(2):
            with suppress(BrokenProcessPool):
                return await self._run_once(job, *arguments)
        raise Refusal(Reason.WORKER_LOST, "An analysis worker died and was replaced; try again.")

    def close(self) -> None:
        self._closed = True
        for process in multiprocessing.active_children():
            process.kill()
        for worker in self._idle:
            worker.shutdown()

    async def _run_once(self, job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        await self._turns.acquire()
        worker = self._idle.pop() if self._idle else _new_worker()
        try:
            running = asyncio.wrap_future(worker.submit(job, *arguments))
        except BaseException:
            self._release(worker, alive=False)
            raise
        # The worker is busy until the job ends, even if its caller gives up sooner.
        running.add_done_callback(
            lambda done: self._release(
                worker, alive=not isinstance(done.exception(), BrokenProcessPool)
            )
        )
        return await asyncio.shield(running)

    def _release(self, worker: ProcessPoolExecutor, *, alive: bool) -> None:
        if alive:
            self._idle.append(worker)
        elif not self._closed:
            log.warning("An analysis worker died")
            worker.shutdown(wait=False)
        self._turns.release()


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare_worker)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if hasattr(os, "nice"):
        os.nice(10)  # moves come first
    threading.Thread(target=_exit_with_server, daemon=True).start()


def _exit_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
