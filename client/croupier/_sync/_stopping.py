"""A generator that another thread can close. A plain generator refuses that while it is running."""

import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class Stop(threading.Event):
    """An event that, when set, also cancels the stream that is being read."""

    _replies: Any = None

    def set(self) -> None:
        super().set()
        if (replies := self._replies) is not None:
            replies.cancel()

    @contextmanager
    def cancelling(self, replies: Any) -> Iterator[Any]:
        """Cancel this stream when the block ends, or sooner if stopped."""
        self._replies = replies
        try:
            if self.is_set():
                replies.cancel()
            yield replies
        finally:
            replies.cancel()


class Stoppable(Generator[T, None, None]):
    def __init__(self, items: Generator[T, None, None], stop: Stop) -> None:
        self._items, self._stop = items, stop

    def send(self, value: None) -> T:
        if self._stop.is_set():
            raise StopIteration
        return self._items.send(value)

    def throw(self, *exception: Any) -> T:
        return self._items.throw(*exception)

    def close(self) -> None:
        self._stop.set()
