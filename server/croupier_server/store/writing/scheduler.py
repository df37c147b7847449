"""The queue of commands. A batch takes the server's own first, then one from each owner in turn."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Hashable, Sequence

from croupier_server.store.backends.database import Database
from croupier_server.store.failures import too_busy, unavailable
from croupier_server.store.writing import policy
from croupier_server.store.writing.command import Command, Ticket
from croupier_server.store.writing.committer import Committed, Committer
from croupier_server.store.writing.lock_waits import LockWaits
from croupier_server.turns import RoundRobin

_SWEEP_SECONDS = 0.25
"""How often to look for overdue commands, which is how far past its patience one may wait."""


class Scheduler:
    def __init__(self, database: Database, max_queued: int, committed: Committed) -> None:
        self._max_queued = max_queued
        self._policy = policy.BatchPolicy(time.monotonic, database.batches_at_once)
        self._committer = Committer(database, self._policy, committed)
        self._lock_waits = LockWaits(self._committer)
        self._own: deque[Ticket] = deque()
        self._callers: RoundRobin[Ticket] = RoundRobin()
        self._unanswered: dict[asyncio.Future[bytes], Ticket] = {}
        self._places: Counter[str] = Counter()
        self._arrivals, self._has_queued = 0, asyncio.Event()
        self._overlapping: set[asyncio.Task[None]] = set()
        loops = (self._run_batches(), self._lock_waits.run(), self._refuse_the_overdue())
        self._tasks = list(map(asyncio.create_task, loops))

    def is_full(self, owner: str) -> bool:
        return self._places[owner] >= self._max_queued

    def submit(self, command: Command, stream: Hashable | None = None) -> "asyncio.Future[bytes]":
        """The reply comes when the change is on disk. Cancelling it drops a command not yet run.

        Commands with one `stream` are applied in order. A stream is never refused for a full
        queue: it must ask `is_full`, and pause.
        """
        self._arrivals += 1
        ticket, owner = Ticket(command, stream), command.owner.name
        if stream is None and self.is_full(owner):
            self._refuse_soon(ticket)
        else:
            self._callers.add(owner, self._admit(ticket))
        return ticket.reply

    def submit_own(self, command: Command) -> "asyncio.Future[bytes]":
        """Submit the server's own work, such as a timer, which goes ahead of every caller's."""
        self._own.append(ticket := self._admit(Ticket(command, None)))
        return ticket.reply

    def close(self) -> None:
        for task in (*self._tasks, *self._overlapping):
            task.cancel()
        for ticket in self._unanswered.values():
            ticket.answer(unavailable("The server stopped before the database answered"))

    def _refuse_soon(self, ticket: Ticket) -> None:
        owner, places = ticket.command.owner.name, policy.places(ticket.command.size)
        delay = self._policy.refusal_delay(owner, places)
        asyncio.get_running_loop().call_later(delay, ticket.answer, too_busy(self._max_queued))

    def _admit(self, ticket: Ticket) -> Ticket:
        self._unanswered[ticket.reply] = ticket
        self._places[ticket.command.owner.name] += policy.places(ticket.command.size)
        ticket.reply.add_done_callback(self._dismiss)
        self._has_queued.set()
        return ticket

    def _dismiss(self, reply: "asyncio.Future[bytes]") -> None:
        command = self._unanswered.pop(reply).command
        self._places[command.owner.name] -= policy.places(command.size)

    async def _run_batches(self) -> None:
        tickets: list[Ticket] = []
        while True:
            await self._has_queued.wait()
            crowded = len(tickets) > policy.LONE_COMMANDS
            tickets = self._next_batch(await self._gather() if crowded else self._policy.size)
            may_overlap = self._policy.may_overlap(len(self._overlapping))
            # Overlapping batches can commit out of order, so only unary calls go in them.
            if tickets and may_overlap and not any(ticket.stream for ticket in tickets):
                self._overlapping.add(task := asyncio.create_task(self._run(tickets)))
                task.add_done_callback(self._overlapping.remove)
            elif tickets:
                await self._run(tickets)

    async def _gather(self) -> int:
        """Let calls arrive, and return how many commands to run next."""
        gathering = policy.Gathering(self._policy.size)
        while True:
            before = self._arrivals
            await asyncio.sleep(policy.TICK_SECONDS)
            if size := gathering.after_tick(self._arrivals - before, len(self._unanswered)):
                return size

    def _next_batch(self, size: int) -> list[Ticket]:
        tickets: list[Ticket] = []
        while (self._own or self._callers) and len(tickets) < size:
            ticket = self._own.popleft() if self._own else self._callers.take()
            if self._lock_waits.is_ahead_of(ticket):
                self._lock_waits.add(ticket)
            elif not ticket.reply.done():
                tickets.append(ticket)
        if not (self._own or self._callers):
            self._has_queued.clear()
        return tickets

    async def _run(self, tickets: Sequence[Ticket]) -> None:
        left = await self._committer.run(tickets)
        for ticket in left:
            if ticket.blocker:
                self._lock_waits.add(ticket)
        for ticket in reversed(left):
            if not ticket.blocker:
                self._callers.put_back(ticket.command.owner.name, ticket)
                self._has_queued.set()

    async def _refuse_the_overdue(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            self._lock_waits.renew_patience(self._policy.clock())
            for ticket in self._unanswered.values():
                if self._policy.is_overdue(ticket.since, locked=bool(ticket.blocker)):
                    locked = "Another transaction has kept this locked"
                    ticket.answer(unavailable(locked) if ticket.blocker else unavailable())
