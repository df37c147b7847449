"""The ASGI application. It is for back ends, so it sends no CORS headers."""

import asyncio
import ipaddress
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from google.protobuf.message import Message

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc.access import bearer_key
from croupier_server.rpc.connect import codecs
from croupier_server.rpc.connect.codecs import CODECS, Codec, Failure
from croupier_server.rpc.connect.exchange import CallerGone, Exchange
from croupier_server.rpc.dispatch import Caller, Dispatch
from croupier_server.rpc.service import Method

T = TypeVar("T")

LIVENESS, READINESS = "/livez", "/readyz"

_LAST_WORD_SECONDS = 1


class ConnectApp:
    def __init__(
        self, dispatch: Dispatch, is_ready: Callable[[], bool], any_host: Callable[[], bool]
    ) -> None:
        self._dispatch, self._is_ready, self._any_host = dispatch, is_ready, any_host
        self._methods = {method.path: method for method in dispatch.methods}

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        exchange = Exchange(scope, receive, send)
        if exchange.path in (LIVENESS, READINESS):
            well = exchange.path == LIVENESS or self._is_ready()
            status, text = (200, b"ok\n") if well else (503, b"not ready\n")
            return await exchange.respond(status, "text/plain", text)
        try:
            self._check_host(exchange)
            method = self._method(exchange)
            serve = self._stream if method.descriptor.server_streaming else self._call
            await serve(exchange, method, *_codec(exchange, method))
        except Failure as failure:
            body = msgspec.json.encode(failure.fields)
            await exchange.respond(failure.status, "application/json", body)
        except CallerGone:
            pass

    def _check_host(self, exchange: Exchange) -> None:
        """This stops DNS rebinding, in which a web page points its own name at this machine."""
        if not (self._any_host() or _is_loopback(exchange.header(b"host"))):
            way_out = "use localhost, add an API key, or start it with --allow-anonymous"
            message = f"This server answers only to a loopback Host; {way_out}."
            raise Failure.of(Refusal(Reason.UNAUTHENTICATED, message))

    def _method(self, exchange: Exchange) -> Method:
        if exchange.path not in self._methods:
            raise Failure(
                404,
                "unimplemented",
                "There is no such method over HTTP; post to /croupier.v1.SERVICE/METHOD.",
            )
        if exchange.verb != "POST":
            raise Failure(405, "unimplemented", "Call this method with POST.")
        return self._methods[exchange.path]

    async def _call(
        self, exchange: Exchange, method: Method, content_type: str, codec: Codec
    ) -> None:
        zipped = _is_zipped(exchange.header(b"content-encoding"))

        def read(kind: type[Message], body: bytes) -> Message:
            return codec.read(kind, codecs.unzipped(body) if zipped else body)

        caller = _caller(exchange, read)
        reply = await _attend(exchange, lambda body: self._dispatch.call(method, caller, body))
        await exchange.respond(200, content_type, codec.write(method.reply_type, reply))

    async def _stream(
        self, exchange: Exchange, method: Method, content_type: str, codec: Codec
    ) -> None:
        _is_zipped(exchange.header(b"connect-content-encoding"))
        caller = _caller(exchange, lambda kind, body: codec.read(kind, codecs.from_envelope(body)))

        async def send(reply: bytes) -> None:
            await exchange.write(_streamed(codec, method, reply))

        failure = None
        # The second header asks a proxy such as nginx to pass each reply on at once.
        await exchange.start(200, content_type, (b"x-accel-buffering", b"no"))
        try:
            await _attend(exchange, lambda body: self._dispatch.stream(method, caller, body, send))
        except Failure as caught:
            failure = caught
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_WORD_SECONDS):
                await exchange.write(codecs.end_of_stream(failure), more=False)


async def _attend(exchange: Exchange, serve: Callable[[bytes], Awaitable[T]]) -> T:
    """Serve the request's body, until its deadline passes or its caller hangs up."""
    try:
        body = await exchange.body()
        async with asyncio.timeout(_seconds_allowed(exchange)) as deadline:

            async def give_up_with_the_caller() -> None:
                await exchange.hang_up()
                if not deadline.expired():
                    deadline.reschedule(0)

            listening = asyncio.create_task(give_up_with_the_caller())
            try:
                return await serve(body)
            finally:
                listening.cancel()
    except Refusal as refusal:
        raise Failure.of(refusal) from None
    except TimeoutError:
        message = "The deadline passed; retry with the same request id."
        raise Failure(504, "deadline_exceeded", message) from None


def _codec(exchange: Exchange, method: Method) -> tuple[str, Codec]:
    content_type = exchange.header(b"content-type").partition(";")[0].strip().lower()
    prefix = "application/connect+" if method.descriptor.server_streaming else "application/"
    if content_type.startswith(prefix) and (codec := CODECS.get(content_type[len(prefix) :])):
        return content_type, codec
    raise Failure(415, "invalid_argument", f"Set content-type to {prefix}json or {prefix}proto.")


def _caller(exchange: Exchange, read: Callable[[type[Message], bytes], Message]) -> Caller:
    key = bearer_key(exchange.header(b"authorization"))
    return Caller(key, exchange.header(b"traceparent"), read)


def _is_zipped(encoding: str) -> bool:
    if encoding not in ("", "identity", "gzip"):
        raise Failure(501, "unimplemented", "Send the request as it is, or in gzip.")
    return encoding == "gzip"


def _seconds_allowed(exchange: Exchange) -> float | None:
    if not (milliseconds := exchange.header(b"connect-timeout-ms")):
        return None
    if not (milliseconds.isascii() and milliseconds.isdigit() and len(milliseconds) <= 10):
        raise Refusal(Reason.INVALID_REQUEST, "Set connect-timeout-ms to at most ten digits.")
    return int(milliseconds) / 1000


@lru_cache(16)
def _streamed(codec: Codec, method: Method, reply: bytes) -> bytes:
    """Watchers that share a reply share its JSON too."""
    return codecs.envelope(codec.write(method.reply_type, reply))


@lru_cache(16)
def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname
        return "@" not in host and (
            name == "localhost" or ipaddress.ip_address(name or "").is_loopback
        )
    except ValueError:
        return False
