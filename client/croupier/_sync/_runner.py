"""Sending calls and waiting for their replies. Written by hand, unlike the methods that use it."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import grpc

from croupier import _retries
from croupier._call import Call, warn_of_damage
from croupier._connection import Connection
from croupier._retries import StreamAttempts
from croupier._sync._stopping import Stop, Stoppable
from croupier.errors import CroupierError

T = TypeVar("T")


class Runner:
    """Sends a client's calls, retries them, and turns gRPC's errors into the SDK's."""

    library = grpc

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def close(self) -> None:
        self.connection.closed = True
        for channel in self.connection.channels.every():
            channel.close()

    def run(self, call: Call, reply_kind: type[T], *, analysis: bool = False) -> T:
        """Send a unary call and return its reply. An `analysis` has a longer default timeout."""
        attempts = self.connection.attempts(call, analysis=analysis)
        while True:
            try:
                with self._translating_errors():
                    reply: T = self._try(call, attempts.time_left)
                    self.connection.channels.note_reply()
                    return reply
            except CroupierError as error:
                self._note_failure(error)
                time.sleep(attempts.pause_after(error))

    def pages(self, call: Call, items: Callable[[Any], Iterable[T]]) -> Generator[T, None, None]:
        """The items of every page."""
        while True:
            page = self.run(call, object)
            warn_of_damage(page)
            yield from items(page)
            if not call.advance_page(page):
                return

    def stream(self, call: Call, reply_kind: type[T]) -> Generator[T, None, None]:
        """The replies of a stream that cannot be resumed."""
        stop = Stop()
        return Stoppable(self._replies(call, stop, resumes=False), stop)

    def watch(
        self, call: Call, items: Callable[[Any], Iterable[T]], after: Callable[[T], object]
    ) -> Generator[T, None, None]:
        """Yield the items of a stream. After a break, resume from `after(the last item)`."""
        stop = Stop()

        def follow() -> Generator[T, None, None]:
            try:
                for reply in self._replies(call, stop, resumes=True):
                    for item in items(reply):
                        call.request.after = after(item)
                        yield item
            except CroupierError:
                if not self.connection.closed:
                    raise

        return Stoppable(follow(), stop)

    def _replies(self, call: Call, stop: Stop, *, resumes: bool) -> Generator[Any, None, None]:
        attempts = StreamAttempts(call.timeout, self.connection.timeout, resumes=resumes)
        while True:
            try:
                with (
                    self._translating_errors(),
                    stop.cancelling(self.connection.send(call, attempts.time_left)) as replies,
                ):
                    for reply in replies:
                        attempts.replied()
                        yield reply
                    return
            except CroupierError as error:
                if stop.is_set():
                    return
                self._note_failure(error)
                if stop.wait(attempts.pause_after(error)):
                    return

    def _note_failure(self, error: CroupierError) -> None:
        if not self.connection.closed:
            for replaced in self.connection.channels.note_failure(error):
                replaced.close()

    def _try(self, call: Call, seconds: float) -> Any:
        return self.connection.send(call, seconds)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        if self.connection.closed:
            raise _retries.closed()
        try:
            yield
        except grpc.RpcError as failure:
            raise _retries.from_rpc(failure, self.connection.address) from None
        except ValueError as error:
            if "closed" in str(error):  # Another thread closed the channel as the call began.
                raise self.connection.cut_off() from None
            raise
