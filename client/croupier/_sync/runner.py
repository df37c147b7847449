"""Sending calls and waiting for their replies."""

import math
import queue
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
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

    def run(self, call: Call[T]) -> T:
        return call.result(self._reply(call))

    def pages(self, call: Call[Iterable[T]]) -> Generator[T, None, None]:
        while True:
            reply = self._reply(call)
            yield from call.result(reply)
            if not reply.next_page_token:
                return
            call.request.page_token = reply.next_page_token

    def stream(self, call: Call[T]) -> Generator[T, None, None]:
        attempts = Attempts(self.connection.timeout, retried=_retries.is_busy)
        while not self.connection.closed:
            replies, begun = self.connection.send(call.request, None), False
            try:
                for reply in replies:
                    begun = True
                    yield call.result(reply)
                return
            except grpc.RpcError as failure:
                error = _retries.from_rpc(failure, self.connection.address)
            finally:
                replies.cancel()
            if begun:
                raise error
            time.sleep(attempts.pause_after(error))
        raise _retries.closed()

    def watch(self, call: Call[Iterable[v1.Event]]) -> Generator[v1.Event, None, None]:
        attempts = Attempts(math.inf, retried=_retries.is_outage)
        while True:
            try:
                with closing(self.stream(call)) as batches:
                    for event in (event for batch in batches for event in batch):
                        call.request.after = event.number
                        attempts.restart()
                        yield event
                return
            except CroupierError as error:
                if self.connection.closed:
                    return
                time.sleep(attempts.pause_after(error))

    def _reply(self, call: Call[Any]) -> Any:
        attempts = self.connection.attempts(call)
        while not self.connection.closed:
            try:
                return self._try(call, attempts.time_left)
            except grpc.RpcError as failure:
                error = _retries.from_rpc(failure, self.connection.address)
            except CroupierError as refusal:
                error = refusal
            time.sleep(attempts.pause_after(error))
        raise _retries.closed()

    def _try(self, call: Call[Any], seconds: float) -> Any:
        return self.connection.send(call.request, seconds)


class StreamRunner(Runner):
    """Sends table commands one at a time on a stream, and opens another if it breaks."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._turn = threading.Lock()
        self._open: _OpenStream | None = None
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._drop()

    def _try(self, call: Call[Any], seconds: float) -> Any:
        if not (command := call.command):
            return super()._try(call, seconds)
        with self._turn:
            if self._closed:
                raise _retries.closed()
            stream = self._open = self._open or _OpenStream(self.connection)
            try:
                reply = stream.exchange(
                    v1.StreamCommandsRequest(**{command: call.request}), seconds
                )
            except BaseException:
                self._drop()  # or a late reply would be taken for the next command's
                raise
        return _retries.command_result(reply, command)

    def _drop(self) -> None:
        stream, self._open = self._open, None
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
        self._call = connection.stubs.blackjack.StreamCommands(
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
