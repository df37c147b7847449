"""The asyncio command stream. Its blocking twin is written by hand."""

import asyncio
from contextlib import suppress
from typing import Any

import grpc

from croupier import _retries, v1
from croupier._call import Call
from croupier._connection import Connection
from croupier.aio._runner import Runner


class StreamRunner(Runner):
    """Sends commands one at a time on a stream, and opens a new stream if that one breaks."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._lock = asyncio.Lock()
        self._stream: Any = None
        self._closed = False

    async def close(self) -> None:
        self._closed = True
        self._cancel_stream()

    async def _try(self, call: Call, seconds: float) -> Any:
        if not (command := call.command):
            return await super()._try(call, seconds)
        try:
            async with asyncio.timeout(seconds), self._lock:
                reply = await self._exchange(v1.StreamCommandsRequest(**{command: call.request}))
        except TimeoutError:
            raise _retries.too_slow(self.connection.address) from None
        return _retries.command_result(reply, command)

    async def _exchange(self, request: v1.StreamCommandsRequest) -> v1.StreamCommandsResponse:
        if self._closed:
            raise _retries.closed()
        stubs, metadata = self.connection.channels.current.stubs, self.connection.metadata
        stream = self._stream = self._stream or stubs.blackjack.StreamCommands(metadata=metadata)
        try:
            # If the stream has ended, reading says why.
            with suppress(asyncio.InvalidStateError, grpc.aio.AioRpcError):
                await stream.write(request)
            reply = await stream.read()
            if not isinstance(reply, v1.StreamCommandsResponse):
                raise _retries.stream_ended()
            return reply
        except BaseException:
            # On the same stream, a late reply would be mistaken for the next command's reply.
            self._cancel_stream()
            raise

    def _cancel_stream(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            stream.cancel()
