"""Keeping a crowd's backlog where owners can take turns.

gRPC hands calls over one at a time, in the order that they came, and does not say how many more it
holds. A call that waits there waits behind everyone. So calls must be taken in faster than they are
answered, until the whole backlog is in the scheduler.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sized

from croupier_server.domain.errors import Refusal

_TICK_SECONDS = 0.001
_TICKS_IN_LULL, _TICKS_IN_LULL_OF_CROWD = 2, 5
"""The loop's clock counts whole milliseconds, so a single tick can be over at once."""
_MOST_BATCHES_GATHERED = 1.5
_ARRIVALS_PER_ANSWER = 4
_REFUSAL_SECONDS, _LONGEST_REFUSAL_SECONDS = 0.003, 3


class Intake:
    def __init__(self) -> None:
        self.arrivals = 0
        self._refusing_until: defaultdict[str, float] = defaultdict(float)

    async def gather(self, waiting: Sized, batch_size: int, may_overlap: bool) -> int:
        """Wait for calls to stop coming, and say how many commands to run next.

        If more come than the last batch can have brought back, there is a backlog, so only a few.
        If batches may overlap, a third of one will do, and the rest can gather while it commits.
        """
        before, quiet = self.arrivals, 0
        while quiet < (_TICKS_IN_LULL_OF_CROWD if len(waiting) > batch_size else _TICKS_IN_LULL):
            seen = self.arrivals
            await asyncio.sleep(_TICK_SECONDS)
            quiet = quiet + 1 if self.arrivals == seen else 0
            if (gathered := self.arrivals - before) > _MOST_BATCHES_GATHERED * batch_size:
                return min(gathered // _ARRIVALS_PER_ANSWER, batch_size)
            if may_overlap and gathered >= batch_size // 3 and len(waiting) <= batch_size:
                break
        return batch_size

    def refuse(self, owner: str, places: int, refusal: Refusal) -> "asyncio.Future[bytes]":
        """A refusal costs half as much as a move and brings its caller back, so an owner's are
        spaced out. Those that would wait too long are not, which bounds how many are kept."""
        loop = asyncio.get_running_loop()
        delay = max(self._refusing_until[owner] - loop.time(), 0)
        if delay > _LONGEST_REFUSAL_SECONDS:
            raise refusal
        self._refusing_until[owner] = loop.time() + delay + places * _REFUSAL_SECONDS
        reply: asyncio.Future[bytes] = loop.create_future()
        loop.call_later(delay, lambda: None if reply.done() else reply.set_exception(refusal))
        return reply
