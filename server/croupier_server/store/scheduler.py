"""Which commands go in the next batch.

One lane runs batch after batch: the server's own commands first, then one from each owner in turn.
It never waits for a lock. A command that finds something locked is held, with any that follow it on
its stream, for a second lane, which does wait. So a locked row delays only those who need it.
"""

import asyncio
import itertools
import random
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store.batch import Batch
from croupier_server.store.commands import Command
from croupier_server.store.database import PATIENCE_SECONDS, Database, unavailable
from croupier_server.store.intake import Intake
from croupier_server.turns import RoundRobin

_SMALLEST_BATCH, _LARGEST_BATCH = 32, 512
_COMMAND_SECONDS = 0.0005
"""A batch may take about as long to run as to commit, so slow commits get large batches."""
_SWEEP_SECONDS = 0.25
_BYTES_IN_A_PLACE = 16 * 1024
"""A large command takes several places in its owner's queue."""


def too_busy(limit: int) -> Refusal:
    return Refusal(
        Reason.SERVER_BUSY,
        f"You have {limit:,} calls waiting on this server, which is its limit; back off and retry.",
    )


def _places(command: Command) -> int:
    return 1 + command.size // _BYTES_IN_A_PLACE


class _Ticket:
    """A command's place, from its arrival until it is answered or its caller has gone."""

    __slots__ = ("blocker", "command", "places", "reply", "since", "stream")

    def __init__(self, command: Command, stream: Hashable | None) -> None:
        self.command = command
        self.stream: Hashable = stream or self
        self.places = _places(command)
        self.reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self.since = time.monotonic()
        self.blocker = ""

    def answer(self, outcome: bytes | Exception) -> None:
        if self.reply.done():
            return
        if isinstance(outcome, Exception):
            self.reply.set_exception(outcome)
        else:
            self.reply.set_result(outcome)


class Scheduler:
    def __init__(
        self, database: Database, max_queued: int, committed: Callable[[Collection[str]], None]
    ) -> None:
        """`committed` hears which things have new events, even if their callers have gone."""
        self._database, self._max_queued, self._committed = database, max_queued, committed
        self._own: deque[_Ticket] = deque()
        self._callers: RoundRobin[_Ticket] = RoundRobin()
        self._held: dict[Hashable, list[_Ticket]] = {}
        self._unanswered: dict[asyncio.Future[bytes], _Ticket] = {}
        self._places: Counter[str] = Counter()
        self._intake, self._batch_size = Intake(), _SMALLEST_BATCH
        self._last_commit, self._commit_seconds = 0.0, deque[float](maxlen=4)
        self._queued, self._blocked = asyncio.Event(), asyncio.Event()
        self._overlapping: set[asyncio.Task[None]] = set()
        self._tasks = [
            asyncio.create_task(work())
            for work in (self._run_queued, self._run_held, self._give_up_on_the_overdue)
        ]

    def is_full(self, owner: str) -> bool:
        return self._places[owner] >= self._max_queued

    def submit(self, command: Command, stream: Hashable | None = None) -> "asyncio.Future[bytes]":
        """The reply comes when the change is on disk. Cancelling it drops a command not yet run.

        Commands with one `stream` are applied in order. A stream is never refused for a full
        queue: it must ask `is_full`, and pause.
        """
        self._intake.arrivals += 1
        owner = command.owner.name
        if stream is None and self.is_full(owner):
            return self._intake.refuse(owner, _places(command), too_busy(self._max_queued))
        ticket = self._admit(command, stream)
        self._callers.add(owner, ticket)
        return ticket.reply

    def submit_own(self, command: Command) -> "asyncio.Future[bytes]":
        """For the server's own work, such as a timer, which goes ahead of every caller's."""
        ticket = self._admit(command, None)
        self._own.append(ticket)
        return ticket.reply

    def close(self) -> None:
        for task in (*self._tasks, *self._overlapping):
            task.cancel()
        for ticket in self._unanswered.values():
            ticket.answer(unavailable("The server stopped before the database answered"))

    def _admit(self, command: Command, stream: Hashable | None) -> _Ticket:
        ticket = _Ticket(command, stream)
        self._unanswered[ticket.reply] = ticket
        self._places[command.owner.name] += ticket.places
        ticket.reply.add_done_callback(self._dismiss)
        self._queued.set()
        return ticket

    def _dismiss(self, reply: "asyncio.Future[bytes]") -> None:
        ticket = self._unanswered.pop(reply)
        self._places[ticket.command.owner.name] -= ticket.places

    async def _run_queued(self) -> None:
        crowded = False
        while True:
            await self._queued.wait()
            size = self._batch_size
            if crowded:
                size = await self._intake.gather(self._unanswered, size, self._has_spare_lane())
            tickets = self._next_batch(size)
            crowded = len(tickets) > 2
            if not (self._own or self._callers):
                self._queued.clear()
            # A later batch may overtake one that overlaps, so that must hold no stream's command.
            if tickets and self._has_spare_lane() and all(one.stream is one for one in tickets):
                overlapping = asyncio.create_task(self._run_or_requeue(tickets))
                self._overlapping.add(overlapping)
                overlapping.add_done_callback(self._overlapping.remove)
            elif tickets:
                await self._run_or_requeue(tickets)

    def _has_spare_lane(self) -> bool:
        """Whether commits are so slow that the next batch should not wait for this one."""
        slow = self._batch_size > _SMALLEST_BATCH
        return slow and 1 + len(self._overlapping) < self._database.batches_at_once

    async def _run_or_requeue(self, tickets: Sequence[_Ticket]) -> None:
        left = await self._run(tickets)
        for ticket in left:
            if ticket.blocker:
                self._held.setdefault(ticket.stream, []).append(ticket)
                self._blocked.set()
        for ticket in reversed(left):
            if not ticket.blocker:
                self._callers.put_back(ticket.command.owner.name, ticket)
                self._queued.set()

    def _next_batch(self, size: int) -> list[_Ticket]:
        tickets: list[_Ticket] = []
        while (self._own or self._callers) and len(tickets) < size:
            ticket = self._own.popleft() if self._own else self._callers.take()
            if ticket.stream in self._held:
                self._held[ticket.stream].append(ticket)
            elif not ticket.reply.done():
                tickets.append(ticket)
        return tickets

    async def _run_held(self) -> None:
        while True:
            await self._blocked.wait()
            held = itertools.chain.from_iterable(self._held.values())
            tickets = list(itertools.islice(held, _LARGEST_BATCH))
            # Waiting for one lock, rather than only looking, means that another busy server
            # cannot keep it for ever. The others are looked at each time.
            await self._run(tickets, random.choice(tickets).blocker)
            for stream in {ticket.stream for ticket in tickets}:
                if waiting := [one for one in self._held.pop(stream) if not one.reply.done()]:
                    self._held[stream] = waiting
            if not self._held:
                self._blocked.clear()

    async def _run(self, tickets: Sequence[_Ticket], wait_for: str = "") -> list[_Ticket]:
        """Answer the tickets, and return those that must wait for a lock or a later batch."""
        try:
            return await self._commit(tickets, wait_for)
        except Exception as error:
            unknown = isinstance(error, Refusal) and error.reason is Reason.STORAGE_UNAVAILABLE
            if unknown or len(tickets) == 1:
                for ticket in tickets:
                    ticket.answer(error)
                return []
        # Nothing was written, and some may succeed alone: a repeat needs no room on the disk.
        blocked: list[_Ticket] = []
        for ticket in tickets:
            behind = any(ticket.stream == other.stream for other in blocked)
            blocked += [ticket] if behind else await self._run([ticket])
        return blocked

    async def _commit(self, tickets: Sequence[_Ticket], wait_for: str) -> list[_Ticket]:
        async with self._database.session() as session:
            batch = await Batch.read(session, [ticket.command for ticket in tickets], wait_for)
            outcomes = self._apply(batch, tickets)
            started = time.monotonic()
            await session.commit(batch.writes())
        self._last_commit = time.monotonic()
        # The least of a few, since a busy loop makes any one commit look slow.
        self._commit_seconds.append(self._last_commit - started)
        affordable = int(min(self._commit_seconds) / _COMMAND_SECONDS)
        self._batch_size = min(max(_SMALLEST_BATCH, affordable), _LARGEST_BATCH)
        # Refusals wait for the commit too, since they may rest on changes in this batch.
        for ticket, outcome in outcomes.items():
            ticket.answer(outcome)
        self._committed(batch.news())
        return [ticket for ticket in tickets if not ticket.reply.done()]

    def _apply(self, batch: Batch, tickets: Sequence[_Ticket]) -> dict[_Ticket, bytes | Exception]:
        """A few commands take far longer than a move, so an owner also has only so much time."""
        outcomes: dict[_Ticket, bytes | Exception] = {}
        blockers: dict[Hashable, str] = {}
        seconds_left = defaultdict[str, float](lambda: self._batch_size * _COMMAND_SECONDS)
        for ticket in tickets:
            owner = ticket.command.owner.name
            if ticket.reply.done() or (seconds_left[owner] < 0 and ticket.stream not in blockers):
                continue
            if blocker := blockers.get(ticket.stream) or batch.blocker(ticket.command):
                ticket.blocker = blockers[ticket.stream] = blocker
                continue
            started = time.perf_counter()
            try:
                outcomes[ticket] = batch.apply(ticket.command)
            except Exception as error:
                outcomes[ticket] = error
            seconds_left[owner] -= time.perf_counter() - started
        return outcomes

    async def _give_up_on_the_overdue(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            moment = time.monotonic()
            for held in self._held.values():
                for behind in held[1:]:
                    behind.since = moment  # its own wait starts when it comes to the front
            for ticket in self._unanswered.values():
                # A long queue that keeps moving is no fault of the database's.
                since = ticket.since if ticket.blocker else max(ticket.since, self._last_commit)
                if moment - since > PATIENCE_SECONDS:
                    locked = "Another transaction has kept this locked"
                    ticket.answer(unavailable(locked) if ticket.blocker else unavailable())
