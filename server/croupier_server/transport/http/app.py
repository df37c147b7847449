"""The ASGI application. It answers CORS only for the origins that the operator lists."""

import asyncio
import ipaddress
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import msgspec
from google.protobuf.message import Message

from croupier_server.auth.keys import bearer_key
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.quotas.transfers import Transfers
from croupier_server.rpc.call import Call, Caller
from croupier_server.rpc.dispatch import Dispatch
from croupier_server.rpc.service import Method
from croupier_server.transport.http import codecs
from croupier_server.transport.http.codecs import CODECS, Codec, Failure
from croupier_server.transport.http.exchange import Exchange
from croupier_server.transport.http.openapi import openapi_json

LIVENESS, READINESS, OPENAPI = "/livez", "/readyz", "/openapi.json"

_PREFLIGHT_HEADERS = [
    (b"access-control-allow-methods", b"POST"),
    (
        b"access-control-allow-headers",
        b"authorization, content-type, content-encoding, connect-protocol-version, "
        b"connect-timeout-ms, connect-content-encoding, connect-accept-encoding, traceparent, "
        b"tracestate, baggage, x-request-id, x-user-agent",
    ),
    (b"access-control-max-age", b"7200"),
]


class ConnectApp:
    """The port cancels a request's task if its caller hangs up."""

    def __init__(
        self,
        dispatch: Dispatch,
        is_ready: Callable[[], bool],
        any_host: Callable[[], bool],
        origins: Collection[str],
    ) -> None:
        self._origins = origins
        self._dispatch, self._is_ready, self._any_host = dispatch, is_ready, any_host
        self._methods = {method.path: method for method in dispatch.methods}
        self._transfers = Transfers()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        exchange = Exchange(scope, receive, send, self._transfers)
        with exchange.until_sent:
            async with exchange.deadline:
                await self._serve(exchange)

    async def _serve(self, exchange: Exchange) -> None:
        if exchange.path in (LIVENESS, READINESS):
            well = exchange.path == LIVENESS or self._is_ready()
            status, text = (200, b"ok\n") if well else (503, b"not ready\n")
            return await exchange.respond(status, "text/plain", text)
        if (origin := exchange.header(b"origin")) in self._origins:
            allowed = (b"access-control-allow-origin", origin.encode())
            exchange.extra_headers = [allowed, (b"vary", b"origin")]
            if exchange.verb == "OPTIONS":
                exchange.extra_headers += _PREFLIGHT_HEADERS
                return await exchange.respond(200, "text/plain", b"")
        try:
            self._check_host(exchange)
            if exchange.path == OPENAPI:
                return await exchange.respond(200, "application/json", openapi_json())
            method = self._method(exchange)
            serve = self._stream if method.descriptor.server_streaming else self._call
            return await serve(exchange, method, *_codec(exchange, method))
        except Failure as failure:
            exchange.extra_headers += failure.headers
            status, body = failure.status, msgspec.json.encode(failure.fields)
        return await exchange.respond(status, "application/json", body)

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

        caller = self._caller(exchange, read, codec)
        async with _deadline(exchange):
            reply = await self._dispatch.call(method, caller, exchange.body)
        await exchange.respond(200, content_type, reply)

    async def _stream(
        self, exchange: Exchange, method: Method, content_type: str, codec: Codec
    ) -> None:
        def read(kind: type[Message], body: bytes) -> Message:
            return codec.read(kind, codecs.from_envelope(body))

        async def upload(call: Call) -> bytes:
            body = await exchange.body(call)
            await exchange.write(b"")  # This sends the headers.
            return body

        async def send(reply: bytes) -> None:
            try:
                await exchange.write(codecs.envelope(reply))
            except TimeoutError:
                raise Refusal(Reason.SERVER_BUSY, "The stream was read too slowly.") from None

        caller = self._caller(exchange, read, codec)
        exchange.start_stream(content_type)
        try:
            _is_zipped(exchange.header(b"connect-content-encoding"))
            async with _deadline(exchange):
                await self._dispatch.stream(method, caller, upload, send)
            ending = codecs.end_of_stream(None)
        except Failure as failure:
            ending = codecs.end_of_stream(failure)
        await exchange.finish(ending)

    def _caller(
        self, exchange: Exchange, read: Callable[[type[Message], bytes], Message], codec: Codec
    ) -> Caller:
        key, trace = bearer_key(exchange.header(b"authorization")), exchange.header(b"traceparent")
        is_from_page = exchange.header(b"origin") in self._origins
        when_sent = exchange.until_sent.callback
        return Caller(key, trace, when_sent, exchange.cut_off, read, codec.write, is_from_page)


@asynccontextmanager
async def _deadline(exchange: Exchange) -> AsyncIterator[None]:
    """Apply the caller's deadline, and turn a refusal into a Connect error."""
    try:
        async with asyncio.timeout(_seconds_allowed(exchange)):
            yield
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


def _is_zipped(encoding: str) -> bool:
    if encoding not in ("", "identity", "gzip"):
        raise Failure(501, "unimplemented", "Send the request in identity or gzip encoding.")
    return encoding == "gzip"


def _seconds_allowed(exchange: Exchange) -> float | None:
    if not (milliseconds := exchange.header(b"connect-timeout-ms")):
        return None
    if not (milliseconds.isascii() and milliseconds.isdigit() and len(milliseconds) <= 10):
        raise Refusal(Reason.INVALID_REQUEST, "Set connect-timeout-ms to at most ten digits.")
    return int(milliseconds) / 1000


@lru_cache(16)
def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname
        return "@" not in host and (
            name == "localhost" or ipaddress.ip_address(name or "").is_loopback
        )
    except ValueError:
        return False
