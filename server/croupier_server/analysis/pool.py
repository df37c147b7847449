"""Worker processes. CPU-bound work in a thread would slow every move and outlive its deadline."""

import asyncio
import logging
import signal
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any, TypeVar

from croupier_server.analysis.in_worker import HAS_CPU_TIMER, prepare_worker, run_within
from croupier_server.analysis.workers import Workers
from croupier_server.domain.errors import Reason, Refusal

T = TypeVar("T")

# Limits are in CPU time, so that a busy machine does not make an honest job fail.
FILE_JOB_CPU_SECONDS: float = 20
"""The largest workbook takes a few seconds, and reading a file compiles nothing."""
KERNEL_JOB_CPU_SECONDS: float = 600
"""Any other job may have to compile the kernels, which usually takes about a minute."""
JOB_SECONDS: float = 1800
"""This wall-clock limit stops a worker that hangs, and any job on a system with no CPU timer."""

_FILE_JOBS = "croupier_server.files"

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

    async def _execute(self, work: partial[T]) -> T:
        """If the worker dies, the job is tried once more on another, unless it ran out of time."""
        reads_file = str(getattr(work.func, "__module__", "")).startswith(_FILE_JOBS)
        cpu_seconds = FILE_JOB_CPU_SECONDS if reads_file else KERNEL_JOB_CPU_SECONDS
        for _ in range(2):
            worker = self._idle.pop() if self._idle else _Worker(self._niceness)
            self._all.add(worker)
            try:
                job = worker.executor.submit(run_within, cpu_seconds, work)
                return await asyncio.wait_for(asyncio.wrap_future(job), JOB_SECONDS)
            except TimeoutError:
                self._discard(worker)
                log.warning("An analysis worker hung, and was stopped")
                raise Refusal(
                    Reason.WORKER_LOST,
                    f"An analysis worker gave no answer in {JOB_SECONDS:,} seconds and was "
                    "replaced; try again.",
                ) from None
            except BrokenProcessPool:
                self._discard(worker)
                if worker.ran_out_of_time:
                    log.warning("A job passed its limit on CPU time, and was stopped")
                    raise Refusal(
                        Reason.LIMIT_EXCEEDED,
                        f"The limit on this job is {cpu_seconds:,} seconds of CPU time, so it was "
                        f"stopped; {'save the file as CSV' if reads_file else 'ask for less'}.",
                    ) from None
                log.warning("An analysis worker died")
            finally:
                if worker in self._all:
                    self._idle.append(worker)
        raise Refusal(Reason.WORKER_LOST, "An analysis worker died and was replaced; try again.")

    def _discard(self, worker: "_Worker") -> None:
        self._all.discard(worker)
        worker.end()


class _Worker(SpawnContext):
    """One process with its own executor, because an executor breaks as a whole if a process dies.

    An executor has no way to kill its process. So this class also acts as the executor's
    multiprocessing context, which lets it keep hold of the process that the executor creates.
    """

    def __init__(self, niceness: int) -> None:
        self._process: SpawnProcess | None = None
        log_level = logging.getLevelName(log.getEffectiveLevel())
        self.executor = ProcessPoolExecutor(1, self, prepare_worker, (niceness, log_level))

    def Process(self, **arguments: Any) -> SpawnProcess:  # type: ignore[override]
        self._process = SpawnProcess(**arguments)
        return self._process

    def end(self) -> None:
        if self._process and self._process.pid:
            self._process.kill()
        self.executor.shutdown()

    @property
    def ran_out_of_time(self) -> bool:
        return bool(HAS_CPU_TIMER and self._process and self._process.exitcode == -signal.SIGPROF)
