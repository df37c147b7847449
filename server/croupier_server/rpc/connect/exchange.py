"""One HTTP request and its response, as an ASGI server hands them over."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from croupier_server.domain.limits import MAX_MESSAGE_BYTES

Event = MutableMapping[str, Any]

_BODY_SECONDS = 30


class CallerGone(Exception):
    pass


class Exchange:
    def __init__(
        self,
        scope: Event,
        receive: Callable[[], Awaitable[Event]],
        send: Callable[[Event], Awaitable[None]],
    ) -> None:
        self.verb: str = scope["method"]
        self.path: str = scope["path"]
        self._headers: dict[bytes, bytes] = dict(scope["headers"])
        self._receive, self._send = receive, send

    def header(self, name: bytes) -> str:
        return self._headers.get(name, b"").decode("latin-1")

    async def body(self) -> bytes:
        """The whole body, or enough of it to show that it is too long."""
        body = bytearray()
        async with asyncio.timeout(_BODY_SECONDS):
            while (part := await self._receive())["type"] == "http.request":
                body += part["body"]
                if not part["more_body"] or len(body) > 4 * MAX_MESSAGE_BYTES:
                    return bytes(body)
        raise CallerGone

    async def hang_up(self) -> None:
        """Return when the caller has gone."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def respond(self, status: int, content_type: str, body: bytes) -> None:
        await self.start(status, content_type, (b"content-length", b"%d" % len(body)))
        await self.write(body, more=False)

    async def start(self, status: int, content_type: str, *headers: tuple[bytes, bytes]) -> None:
        every_header = [(b"content-type", content_type.encode()), *headers]
        await self._send({"type": "http.response.start", "status": status, "headers": every_header})

    async def write(self, data: bytes, *, more: bool = True) -> None:
        """This waits while the caller is slow to read."""
        await self._send({"type": "http.response.body", "body": data, "more_body": more})
