"""What a worker process runs around its jobs. It imports little, so that workers start sooner."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from typing import TypeVar

from croupier_server.logs import start_logging

T = TypeVar("T")

HAS_CPU_TIMER = hasattr(signal, "setitimer")
_ALLOCATIONS_PER_COLLECTION = 200_000
"""At its default threshold, the garbage collector keeps rescanning Numba as it loads."""


def run_within(cpu_seconds: float, work: Callable[[], T]) -> T:
    """The timer's signal ends the process, which stops even code that never returns to Python."""
    if not HAS_CPU_TIMER:
        return work()
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def prepare_worker(niceness: int, log_level: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    start_logging(log_level)
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if hasattr(os, "nice"):
        os.nice(niceness)
    threading.Thread(target=_exit_with_server, daemon=True).start()


def _exit_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
