"""A client's gRPC channel, which is replaced while the server's host name stays unreachable.

When a name does not resolve, as while a container is replaced, gRPC waits up to two minutes before
it asks DNS again, and no option shortens that. A new channel asks at once.
"""

import re
import threading
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

import grpc

from croupier._stubs import Stubs
from croupier.errors import CroupierError

_REPLACE_AFTER_SECONDS = 1.0
"""How long calls on a channel may keep failing before a new channel is opened."""
_NEEDS_NO_LOOK_UP = re.compile(r"[\d.]+:|\[|localhost:|ipv[46]:|unix(-abstract)?:")


class Channel:
    def __init__(self, opened: Any) -> None:
        self.close: Callable[[], Any] = opened.close
        self.stubs: Any = Stubs(opened)
        self._methods: dict[str, Callable[..., Any]] = {
            f"{name}Request": method
            for stub in vars(self.stubs).values()
            for name, method in vars(stub).items()
        }
        self._streams: WeakSet[Any] = WeakSet()
        self._lock = threading.Lock()

    def send(self, request: Any, timeout: float | None, metadata: Any) -> Any:
        """Call the method that takes this kind of request."""
        method = self._methods[type(request).__name__]
        sent = method(request, timeout=timeout, metadata=metadata)
        if isinstance(method, (grpc.UnaryStreamMultiCallable, grpc.aio.UnaryStreamMultiCallable)):
            with self._lock:
                self._streams.add(sent)
        return sent

    @property
    def is_streaming(self) -> bool:
        """Whether a stream is still open, such as a simulation on a server that is stopping."""
        with self._lock:
            return any(not stream.done() for stream in self._streams)


class Channels:
    """A client's channels. The `first` stays open, since the client's users may hold its stubs."""

    def __init__(self, address: str, open_channel: Callable[..., Any], *settings: object) -> None:
        self._open: Callable[[], Channel] = lambda: Channel(open_channel(address, *settings))
        self._uses_dns = not _NEEDS_NO_LOOK_UP.match(address)
        self.first = self.current = self._open()
        self._later: list[Channel] = []
        self._failing_since: float | None = None
        self._lock = threading.Lock()

    def every(self) -> list[Channel]:
        with self._lock:
            return [self.first, *self._later]

    def note_reply(self) -> None:
        self._failing_since = None

    def note_failure(self, error: CroupierError) -> list[Channel]:
        """Open a new channel if calls have failed for long enough, and return those to close."""
        if not (self._uses_dns and error.reason == grpc.StatusCode.UNAVAILABLE.name):
            return []
        with self._lock:
            now = time.monotonic()
            since = self._failing_since = self._failing_since or now
            if now - since < _REPLACE_AFTER_SECONDS:
                return []
            idle = [channel for channel in self._later if not channel.is_streaming]
            self.current, self._failing_since = self._open(), now
            self._later = [*(one for one in self._later if one not in idle), self.current]
            return idle
