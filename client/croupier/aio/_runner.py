"""Sending calls and awaiting their replies."""

import asyncio
import math
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import Any, TypeVar

import grpc

from croupier import _retries, v1
from croupier._calls.call import Call
from croupier._connection import Connection
from croupier._retries import Attempts
from croupier.errors import CroupierError

T = TypeVar("T")


class Runner:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    async def run(self, call: Call[T]) -> T:
        return call.result(await self._reply(call))

    async def pages(self, call: Call[Iterable[T]]) -> AsyncGenerator[T, None]:
        while True:
            reply = await self._reply(call)
            for item in call.result(reply):
                yield item
            if not reply.next_page_token:
                return
            call.request.page_token = reply.next_page_token

    async def stream(self, call: Call[T]) -> AsyncGenerator[T, None]:
        attempts, begun = Attempts(self.connection.timeout, retried=_retries.is_busy), False
        while True:
            try:
                with self._translating():
                    replies = self.connection.send(call.request, None)
                    try:
                        while (reply := await replies.read()) is not grpc.aio.EOF:
                            begun = True
                            yield call.result(reply)
                        return
                    finally:
                        replies.cancel()
            except CroupierError as error:
                if begun:
                    raise
                await asyncio.sleep(attempts.pause_after(error))

    async def watch(self, call: Call[Iterable[v1.Event]]) -> AsyncGenerator[v1.Event, None]:
        attempts = Attempts(math.inf, retried=_retries.is_outage)
        while True:
            try:
                async with aclosing(self.stream(call)) as batches:
                    async for batch in batches:
                        attempts.restart()
                        for event in batch:
                            call.request.after = event.number
                            yield event
                return
            except CroupierError as error:
                if self.connection.closed:
                    return
                await asyncio.sleep(attempts.pause_after(error))

    async def _reply(self, call: Call[Any]) -> Any:
        attempts = self.connection.attempts(call)
        while True:
            try:
                with self._translating():
                    return await self._try(call, attempts.time_left)
            except CroupierError as error:
                await asyncio.sleep(attempts.pause_after(error))

    async def _try(self, call: Call[Any], seconds: float) -> Any:
        return await self.connection.send(call.request, seconds)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        if self.connection.closed:
            raise _retries.closed()
        try:
            yield
        except grpc.aio.AioRpcError as failure:
            raise _retries.from_rpc(failure, self.connection.address) from None
        except asyncio.CancelledError:
            # Closing a channel cancels its calls, which must not pass for cancelling the task.
            task = asyncio.current_task()
            if task and not task.cancelling():
                raise _retries.closed() from None
            raise


class StreamRunner(Runner):
    """Sends table commands one at a time on a stream, and opens another if it breaks."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._turn = asyncio.Lock()
        self._open: Any = None
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._drop()

    async def _try(self, call: Call[Any], seconds: float) -> Any:
        if not (command := call.command):
            return await super()._try(call, seconds)
        try:
            async with asyncio.timeout(seconds), self._turn:
                reply = await self._exchange(v1.StreamCommandsRequest(**{command: call.request}))
        except TimeoutError:
            raise _retries.too_slow(self.connection.address) from None
        return _retries.command_result(reply, command)

    async def _exchange(self, request: v1.StreamCommandsRequest) -> v1.StreamCommandsResponse:
        if self._closed:
            raise _retries.closed()
        stubs, metadata = self.connection.stubs, self.connection.metadata
        stream = self._open = self._open or stubs.blackjack.StreamCommands(metadata=metadata)
        try:
            # If the stream has ended, reading says why.
            with suppress(asyncio.InvalidStateError, grpc.aio.AioRpcError):
                await stream.write(request)
            reply = await stream.read()
            if not isinstance(reply, v1.StreamCommandsResponse):
                raise _retries.stream_ended()
            return reply
        except BaseException:
            self._drop()  # or a late reply would be taken for the next command's
            raise

    def _drop(self) -> None:
        stream, self._open = self._open, None
        if stream:
            stream.cancel()
