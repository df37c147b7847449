"""Who goes next when there are more jobs than workers, on this machine or on a cluster.

Questions go ahead of simulations, and owners take turns in each of those lanes. Callers who ask
the same question share one job, which is dropped if they all go before it starts.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any, ClassVar, TypeVar, TypeVarTuple

from croupier_server.turns import RoundRobin

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

PATIENCE_SECONDS = 0.5
"""A lane that has been passed over for this long goes next, so that it is never starved."""


class Lane(Enum):
    QUESTION = auto()
    SIMULATION = auto()


@dataclass(slots=True)
class _Job:
    work: Callable[[], Any] | None
    """None once it has started or been dropped. It stays in its queues, and is skipped there."""
    question: Hashable
    callers: set[asyncio.Future[Any]] = field(default_factory=set)
    task: asyncio.Task[None] | None = None


class Workers(ABC):
    """Runs pure jobs, `size` at a time."""

    interruptible: ClassVar[bool] = False
    """Whether a job that has started can still be called off."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._lanes = {lane: RoundRobin[_Job]() for lane in Lane}
        self._waiting_since = dict.fromkeys(Lane, 0.0)
        self._shared: dict[Hashable, _Job] = {}
        self._running: set[asyncio.Task[None]] = set()

    async def run(
        self,
        function: Callable[[*Arguments], T],
        *arguments: *Arguments,
        owner: str = "",
        lane: Lane = Lane.QUESTION,
        question: Hashable = None,
    ) -> T:
        """Calls that name the same `question` while it is in progress share its answer."""
        job = self._shared.get(question) or _Job(partial(function, *arguments), question)
        if question is not None:
            self._shared[question] = job
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        job.callers.add(answer)
        if job.work:
            # A shared job stands in each caller's queue, and runs at the first of their turns.
            if not self._lanes[lane]:
                self._waiting_since[lane] = time.monotonic()
            self._lanes[lane].add(owner, job)
            self._start_jobs()
        try:
            return await answer
        finally:
            self._leave(job, answer)

    @abstractmethod
    async def _execute(self, work: Callable[[], T]) -> T:
        """Have one worker do it."""

    async def close(self) -> None:
        self.size = 0
        for task in self._running:
            task.cancel()

    def _leave(self, job: _Job, answer: asyncio.Future[Any]) -> None:
        job.callers.remove(answer)
        if job.callers:
            return
        if job.task is None:
            self._forget(job)
        elif self.interruptible:
            job.task.cancel()
            self._forget(job)

    def _forget(self, job: _Job) -> None:
        job.work = None
        if self._shared.get(job.question) is job:
            del self._shared[job.question]

    def _start_jobs(self) -> None:
        while len(self._running) < self.size and (lane := self._next_lane()):
            job = self._lanes[lane].take()
            if job.work and not all(answer.done() for answer in job.callers):
                self._waiting_since[lane] = time.monotonic()
                job.task = asyncio.create_task(self._answer(job, job.work))
                job.work = None
                self._running.add(job.task)
                job.task.add_done_callback(self._free_worker)

    def _next_lane(self) -> Lane | None:
        waiting = [lane for lane, queue in self._lanes.items() if queue]
        if not waiting:
            return None
        longest = min(waiting, key=self._waiting_since.__getitem__)
        starved = time.monotonic() - self._waiting_since[longest] > PATIENCE_SECONDS
        return longest if starved else waiting[0]

    async def _answer(self, job: _Job, work: Callable[[], Any]) -> None:
        try:
            result = await self._execute(work)
        except Exception as error:
            for answer in job.callers:
                if not answer.done():
                    answer.set_exception(error)
        else:
            for answer in job.callers:
                if not answer.done():
                    answer.set_result(result)
        finally:
            self._forget(job)

    def _free_worker(self, task: asyncio.Task[None]) -> None:
        self._running.remove(task)
        self._start_jobs()
