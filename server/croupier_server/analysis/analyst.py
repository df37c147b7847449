"""Analysis as the server asks for it: spread over the pool, and remembered within a bound."""

import asyncio
import itertools
import time
from collections import OrderedDict
from collections.abc import AsyncGenerator, Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple

from croupier_server.analysis import jobs
from croupier_server.analysis.pool import Pool
from croupier_server.analysis.results import HandValues, insurance_value
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.report import Report, Tally, report
from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.strategy.position import Decision, Position

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

CACHED_RESULTS = 512
PROGRESS_SECONDS = 0.25


def insurance_choice(value: float) -> Action:
    return Action.INSURE if value > 0 else Action.DECLINE


class Analyst:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._results: OrderedDict[Hashable, Any] = OrderedDict()

    async def recall(self, job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Run a job whose arguments are hashable, unless it was run lately."""
        question = (job, arguments)
        if question not in self._results:
            self._results[question] = await self.pool.run(job, *arguments)
        self._results.move_to_end(question)
        if len(self._results) > CACHED_RESULTS:
            self._results.popitem(last=False)
        result: T = self._results[question]
        return result

    async def advise(self, decision: Decision) -> tuple[HandValues, bool]:
        """The values of a live decision, and whether they are exact."""
        try:
            return await self._values(decision.position), True
        except Refusal as refusal:
            if refusal.reason is not Reason.SHOE_TOO_SMALL:
                raise
        return await self._values(decision.with_next_shoe()), False

    async def simulate(self, simulation: Simulation) -> AsyncGenerator[Report, None]:
        """The figures so far, now and then, and lastly for every round."""
        waiting = iter(range(simulation.pieces))
        running: set[asyncio.Task[Tally]] = set()
        tally, reported = Tally(), 0.0

        def start_pieces() -> None:
            for index in itertools.islice(waiting, self.pool.size - len(running)):
                running.add(asyncio.create_task(self.pool.run(jobs.play_piece, simulation, index)))

        try:
            start_pieces()
            while running:
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                tally = sum((piece.result() for piece in done), tally)
                running -= done
                start_pieces()
                if not running or time.monotonic() - reported >= PROGRESS_SECONDS:
                    reported = time.monotonic()
                    yield report(simulation, tally)
        finally:
            for piece in running:
                piece.cancel()

    async def _values(self, position: Position) -> HandValues:
        if position.actions and Action.INSURE in position.actions:
            value = insurance_value(position.unseen) / 2  # the stake is half the bet
            return HandValues({Action.INSURE: value, Action.DECLINE: 0.0}, insurance_choice(value))
        return await self.recall(jobs.hand_values, position)
