"""Waiting for the keyboard and the table at once."""

import os
import queue
import threading
from collections import deque
from collections.abc import Iterable

import croupier
from croupier import v1

_LONGEST_LINE = 1000


class Inbox:
    """Two threads fill one queue. A line is read only when asked for, so piped answers wait."""

    def __init__(self, events: Iterable[v1.Event]) -> None:
        self._arrivals: queue.SimpleQueue[v1.Event | str | Exception] = queue.SimpleQueue()
        self._typed: deque[str | EOFError] = deque()
        self._line_wanted = threading.Semaphore(0)
        self._asking = False
        threading.Thread(target=self._watch, args=(events,), daemon=True).start()
        threading.Thread(target=self._read_lines, daemon=True).start()

    def next_event(self) -> v1.Event:
        while not isinstance(arrival := self._next_arrival(), v1.Event):
            self._keep(arrival)
            if isinstance(arrival, str) and os.isatty(0):
                self._typed.pop()  # it answers a question that has lapsed, not the next one
        return arrival

    def next_line_or_event(self) -> str | v1.Event:
        """Raises EOFError at the end of input."""
        if not self._typed:
            if not self._asking:
                self._asking = True
                self._line_wanted.release()
            if isinstance(arrival := self._next_arrival(), v1.Event):
                return arrival
            self._keep(arrival)
        if isinstance(line := self._typed.popleft(), EOFError):
            raise line
        return line

    def _keep(self, line: str | EOFError) -> None:
        self._asking = False
        self._typed.append(line)

    def _next_arrival(self) -> v1.Event | str | EOFError:
        arrival = self._arrivals.get()
        if isinstance(arrival, Exception) and not isinstance(arrival, EOFError):
            raise arrival
        return arrival

    def _watch(self, events: Iterable[v1.Event]) -> None:
        try:
            for event in events:
                self._arrivals.put(event)
            self._arrivals.put(croupier.NotFoundError("The table has been closed."))
        except croupier.CroupierError as error:
            self._arrivals.put(error)

    def _read_lines(self) -> None:
        while self._line_wanted.acquire():
            line = _read_line()
            self._arrivals.put(line.decode(errors="replace").strip() if line else EOFError())


def _read_line() -> bytes:
    """Unbuffered, since Python cannot exit while a thread holds `sys.stdin`."""
    line = b""
    try:
        while not line.endswith(b"\n") and len(line) < _LONGEST_LINE and (byte := os.read(0, 1)):
            line += byte
    except OSError:
        pass
    return line
