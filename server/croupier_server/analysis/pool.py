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
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any, TypeVar

from croupier_server.analysis.workers import Workers
from croupier_server.domain.errors import Reason, Refusal

T = TypeVar("T")

log = logging.getLogger(__name__)


class Pool(Workers):
    """The worker processes on this machine. Each starts when it is first needed."""

    def __init__(self, size: int, niceness: int = 10) -> None:
        """`niceness` lowers the workers' CPU priority, so that the server's moves come first."""
        super().__init__(size)
        self._niceness = niceness
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []

    async def close(self) -> None:
        await super().close()
        while self._all:
            self._all.pop().end()

    async def _execute(self, work: Callable[[], T]) -> T:
        """If the worker dies, the job is tried once more on another."""
        for _ in range(2):
            worker = self._idle.pop() if self._idle else _Worker(self._niceness)
            self._all.add(worker)
            try:
                return await asyncio.wrap_future(worker.executor.submit(work))
            except BrokenProcessPool:
                log.warning("An analysis worker died")
                self._all.discard(worker)
                worker.end()
            finally:
                if worker in self._all:
                    self._idle.append(worker)
        raise Refusal(Reason.WORKER_LOST, "An analysis worker died and was replaced; try again.")


class _Worker(SpawnContext):
    """One process with its own executor, because an executor breaks as a whole if a process dies.

    An executor has no way to kill its process. So this class also acts as the executor's
    multiprocessing context, which lets it keep hold of the process that the executor creates.
    """

    def __init__(self, niceness: int) -> None:
        self._process: SpawnProcess | None = None
        self.executor = ProcessPoolExecutor(1, self, _prepare_worker, (niceness,))

    def Process(self, **arguments: Any) -> SpawnProcess:  # type: ignore[override]
        self._process = SpawnProcess(**arguments)
        return self._process

    def end(self) -> None:
        if self._process and self._process.pid:
            self._process.kill()
        self.executor.shutdown()


def _prepare_worker(niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if hasattr(os, "nice"):
        os.nice(niceness)
    threading.Thread(target=_exit_with_server, daemon=True).start()


def _exit_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
