"""Sending calls and awaiting their replies. Its blocking twin is written by hand."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, TypeVar

import grpc

from croupier import _retries
from croupier._call import Call, warn_of_damage
from croupier._connection import Connection
from croupier._retries import StreamAttempts
from croupier.errors import CroupierError

T = TypeVar("T")


class Runner:
    """Sends a client's calls, retries them, and turns gRPC's errors into the SDK's."""

    library = grpc.aio

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    async def close(self) -> None:
        self.connection.closed = True
        for channel in self.connection.channels.every():
            await channel.close()

    async def run(self, call: Call, reply_kind: type[T], *, analysis: bool = False) -> T:
        """Send a unary call and return its reply. An `analysis` has a longer default timeout."""
        attempts = self.connection.attempts(call, analysis=analysis)
        while True:
            try:
                with self._translating_errors():
                    reply: T = await self._try(call, attempts.time_left)
                    self.connection.channels.note_reply()
                    return reply
            except CroupierError as error:
                await self._note_failure(error)
                await asyncio.sleep(attempts.pause_after(error))

    async def pages(
        self, call: Call, items: Callable[[Any], Iterable[T]]
    ) -> AsyncGenerator[T, None]:
        """The items of every page."""
        while True:
            page = await self.run(call, object)
            warn_of_damage(page)
            for item in items(page):
                yield item
            if not call.advance_page(page):
                return

    def stream(self, call: Call, reply_kind: type[T]) -> AsyncGenerator[T, None]:
        """The replies of a stream that cannot be resumed."""
        return self._replies(call, resumes=False)

    async def watch(
        self, call: Call, items: Callable[[Any], Iterable[T]], after: Callable[[T], object]
    ) -> AsyncGenerator[T, None]:
        """Yield the items of a stream. After a break, resume from `after(the last item)`."""
        try:
            async with aclosing(self._replies(call, resumes=True)) as replies:
                async for reply in replies:
                    for item in items(reply):
                        call.request.after = after(item)
                        yield item
        except CroupierError:
            if not self.connection.closed:
                raise

    async def _replies(self, call: Call, *, resumes: bool) -> AsyncGenerator[Any, None]:
        attempts = StreamAttempts(call.timeout, self.connection.timeout, resumes=resumes)
        while True:
            try:
                with self._translating_errors():
                    replies = self.connection.send(call, attempts.time_left)
                    try:
                        while (reply := await replies.read()) is not grpc.aio.EOF:
                            attempts.replied()
                            yield reply
                        return
                    finally:
                        replies.cancel()
            except CroupierError as error:
                await self._note_failure(error)
                await asyncio.sleep(attempts.pause_after(error))

    async def _note_failure(self, error: CroupierError) -> None:
        if not self.connection.closed:
            for replaced in self.connection.channels.note_failure(error):
                await replaced.close()

    async def _try(self, call: Call, seconds: float) -> Any:
        return await self.connection.send(call, seconds)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        if self.connection.closed:
            raise _retries.closed()
        try:
            yield
        except grpc.aio.AioRpcError as failure:
            raise _retries.from_rpc(failure, self.connection.address) from None
        except asyncio.CancelledError:
            # Closing a channel cancels its calls, which must not look like a cancelled task.
            task = asyncio.current_task()
            if task and not task.cancelling():
                raise self.connection.cut_off() from None
            raise
