"""A client's gRPC channel, and another in its place while a name stays out of reach.

When a name does not resolve, as while a container is replaced, gRPC waits up to two minutes before
it asks again, and no option shortens that. A new channel asks at once.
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

_PATIENCE = 1.0
"""The seconds for which a channel may fail before another is tried."""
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
        self._noting = threading.Lock()

    def send(self, request: Any, timeout: float | None, metadata: Any) -> Any:
        """Call the method that takes this kind of request."""
        method = self._methods[type(request).__name__]
        sent = method(request, timeout=timeout, metadata=metadata)
        if isinstance(method, (grpc.UnaryStreamMultiCallable, grpc.aio.UnaryStreamMultiCallable)):
            with self._noting:
                self._streams.add(sent)
        return sent

    @property
    def is_streaming(self) -> bool:
        """A server that is stopping may still be finishing a simulation on this channel."""
        with self._noting:
            return any(not stream.done() for stream in self._streams)


class Channels:
    """The `first` stays open, since the client's users may hold its stubs."""

    def __init__(self, address: str, open_channel: Callable[..., Any], *settings: object) -> None:
        self._open: Callable[[], Channel] = lambda: Channel(open_channel(address, *settings))
        self._is_name = not _NEEDS_NO_LOOK_UP.match(address)
        self.first = self.current = self._open()
        self._later: list[Channel] = []
        self._failing_since: float | None = None
        self._changing = threading.Lock()

    def every(self) -> list[Channel]:
        with self._changing:
            return [self.first, *self._later]

    def note_reply(self) -> None:
        self._failing_since = None

    def note_failure(self, error: CroupierError) -> list[Channel]:
        """Open another channel if it is time to. Gives those that the caller should now close."""
        if not (self._is_name and error.reason == grpc.StatusCode.UNAVAILABLE.name):
            return []
        with self._changing:
            now = time.monotonic()
            since = self._failing_since = self._failing_since or now
            if now - since < _PATIENCE:
                return []
            spent = [channel for channel in self._later if not channel.is_streaming]
            self.current, self._failing_since = self._open(), now
            self._later = [*(one for one in self._later if one not in spent), self.current]
            return spent
