"""The blocking command stream. Written by hand, since threads wait differently from tasks."""

import queue
import threading
import time
from collections.abc import Iterator
from typing import Any

import grpc

from croupier import _retries, v1
from croupier._call import Call
from croupier._connection import Connection
from croupier._sync._runner import Runner


class StreamRunner(Runner):
    """Sends commands one at a time on a stream, and opens a new stream if that one breaks."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._lock = threading.Lock()
        self._stream: _OpenStream | None = None
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._cancel_stream()

    def _try(self, call: Call, seconds: float) -> Any:
        if not (command := call.command):
            return super()._try(call, seconds)
        deadline = time.monotonic() + seconds
        if not self._lock.acquire(timeout=seconds):
            raise _retries.too_slow(self.connection.address)
        try:
            reply = self._exchange(v1.StreamCommandsRequest(**{command: call.request}), deadline)
        finally:
            self._lock.release()
        return _retries.command_result(reply, command)

    def _exchange(
        self, request: v1.StreamCommandsRequest, deadline: float
    ) -> v1.StreamCommandsResponse:
        try:
            if not self._closed:
                stream = self._stream = self._stream or _OpenStream(self.connection)
            if self._closed:  # Another thread may have closed it while the stream was opening.
                raise _retries.closed()
            return stream.exchange(request, max(deadline - time.monotonic(), 0))
        except BaseException:
            # On the same stream, a late reply would be mistaken for the next command's reply.
            self._cancel_stream()
            raise

    def _cancel_stream(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            stream.cancel()


class _OpenStream:
    """A thread reads the replies, since gRPC has no deadline for one message of a stream."""

    def __init__(self, connection: Connection) -> None:
        self._address = connection.address
        self._requests: queue.SimpleQueue[v1.StreamCommandsRequest | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[v1.StreamCommandsResponse | Exception] = (
            queue.SimpleQueue()
        )
        self._call = connection.channels.current.stubs.blackjack.StreamCommands(
            iter(self._requests.get, None), metadata=connection.metadata
        )
        threading.Thread(target=self._read, args=(self._call,), daemon=True).start()

    def exchange(
        self, request: v1.StreamCommandsRequest, seconds: float
    ) -> v1.StreamCommandsResponse:
        self._requests.put(request)
        try:
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            raise _retries.too_slow(self._address) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def cancel(self) -> None:
        self._requests.put(None)
        self._call.cancel()

    def _read(self, replies: Iterator[v1.StreamCommandsResponse]) -> None:
        try:
            for reply in replies:
                self._replies.put(reply)
            self._replies.put(_retries.stream_ended())
        except grpc.RpcError as failure:
            self._replies.put(failure)
