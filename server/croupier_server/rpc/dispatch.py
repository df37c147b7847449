"""From a method, a key and a request's bytes to a reply or a refusal, whatever carried them.

Every call passes through here, so keys, tokens, quotas, errors and metrics are dealt with once.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack, aclosing, nullcontext
from functools import partial

from google.protobuf.message import Message

from croupier_server.auth.keyring import unauthenticated
from croupier_server.auth.permissions import Who, check_method, narrow_request
from croupier_server.caching import MIB, ByteCache
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_limit
from croupier_server.quotas.owners import SMALL_BYTES, Hold, Overloaded
from croupier_server.quotas.shares import Lane, current_lane
from croupier_server.quotas.uploads import in_time
from croupier_server.rpc.call import PARSED_BYTES_PER_BYTE, Backend, Call, Caller, Write
from croupier_server.rpc.command_stream import CommandStream, Receive
from croupier_server.rpc.open_calls import OpenCalls
from croupier_server.rpc.outlet import Outlet, Send
from croupier_server.rpc.service import Method, Service

Upload = Callable[[Call], Awaitable[bytes]]
"""A transport's function that reads the request. It is called once the key has been accepted."""

_SLOW_UPLOAD_SECONDS = 0.25
"""During a longer upload the key may have been revoked, so it is checked again afterwards."""
_WRITTEN_BYTES_PER_BYTE = 8
"""While a reply is written as JSON, it takes about this many times its binary size."""
_OFFERED_JSON_BYTES = 4096
"""A commit writes only a reply this short as JSON, since it can't pause between the pieces."""
_LOGGED_REQUEST_BYTES = 1024
"""A request this small is parsed even if there is no room for it, so that the log has its ids."""


class Dispatch:
    """Each way to call returns once the call has succeeded, and otherwise raises a `Refusal`."""

    def __init__(self, backend: Backend, services: Iterable[Service]) -> None:
        self._backend, self._keyring = backend, backend.keyring
        self.methods = [method for service in services for method in service.methods.values()]
        self._streamed: ByteCache[tuple[Write, Method, bytes], bytes] = ByteCache(4 * MIB)
        self._open, self._stopping = OpenCalls(), False

    async def call(self, method: Method, caller: Caller, upload: Upload) -> bytes:
        call = Call(self._backend, method.descriptor.name, caller.traceparent)
        try:
            await self._authenticate(call, caller, method.who, method.names)
            if call.player:
                opened = self._open.add(call, caller, is_stream=False)
                async with opened.interruptible():
                    await call.player.start_call(opened.until_sent)
                    raw = await self._uploaded(call, method, caller, upload)
                    if method.changes:
                        opened.run_to_completion()
                    reply = await _metered_answer(call, method, caller, raw)
            else:
                raw = await self._uploaded(call, method, caller, upload)
                reply = await _metered_answer(call, method, caller, raw)
        except Exception as error:
            raise call.fail(error) from None
        except asyncio.CancelledError:
            call.note_cancelled()
            raise
        call.succeed()
        return reply

    async def stream(self, method: Method, caller: Caller, upload: Upload, send: Send) -> None:
        async def serve() -> None:
            with ExitStack() as while_uploading:
                if call.player:
                    await call.player.start_call(while_uploading)
                raw = await self._uploaded(call, method, caller, upload)
            with call.player.streams if call.player else nullcontext(), call.stream_slot():
                await call.quota.metered(self._send_all(call, method, caller, raw, send))

        call = Call(self._backend, method.descriptor.name, caller.traceparent)
        await self._serve_stream(call, caller, method.who, method.names, serve)

    async def command_stream(self, caller: Caller, receive: Receive, send: Send) -> None:
        async def receive_as_owner() -> bytes | None:
            """The owner's quotas may have changed since the stream opened."""
            raw = await receive()
            if identity := self._keyring.identity(caller.key):
                call.owner = identity.owner
            return raw

        async def serve() -> None:
            quota = call.quota
            with quota.command_streams if call.owner.quotas else nullcontext(), call.stream_slot():
                await quota.metered(CommandStream(call).serve(receive_as_owner, send))

        call = Call(self._backend, "StreamCommands", caller.traceparent)
        await self._serve_stream(call, caller, Who.NOBODY_ELSE, (), serve)

    def end_streams(self) -> None:
        """An open stream would hold up a shutdown for its whole grace period."""
        self._stopping = True
        self._open.end(lambda one: one.is_stream, _shutting_down)

    def end_calls_of_dead_keys(self) -> None:
        dead = {key for key in self._open.credentials() if not self._keyring.identity(key)}
        self._open.end(lambda one: one.caller.key in dead, _key_is_dead)

    async def end_stalled_calls(self) -> None:
        if self._backend.store.quotas.tokens_are_crowded():
            await self._open.end_those_of_stalling_players()

    async def _authenticate(
        self, call: Call, caller: Caller, who: Who, names: tuple[str, ...]
    ) -> None:
        identity = await self._keyring.authenticate(caller.key, needs_token=caller.needs_token)
        call.owner, call.key_id, call.token, call.token_key = identity
        if token := call.token:
            check_method(token, who, names)
            quotas = self._backend.store.quotas
            call.player = quotas.player(call.owner.name, token.holder, is_spectator=not token.sub)
            current_lane.set(Lane.PLAYERS if token.sub else Lane.SPECTATORS)
        else:
            current_lane.set(Lane.KEY)

    async def _uploaded(self, call: Call, method: Method, caller: Caller, upload: Upload) -> bytes:
        """Return the request. None of it is held until the caller's key has been accepted."""
        raw = await in_time(upload(call))
        if call.player:
            call.stalled_checks = None
            check_players_request(len(raw))
        if time.perf_counter() - call.started > _SLOW_UPLOAD_SECONDS:
            await self._authenticate(call, caller, method.who, method.names)
        return raw

    async def _serve_stream(
        self,
        call: Call,
        caller: Caller,
        who: Who,
        names: tuple[str, ...],
        serve: Callable[[], Awaitable[None]],
    ) -> None:
        try:
            await self._authenticate(call, caller, who, names)
            if self._stopping:
                raise _shutting_down(call)
            async with self._open.add(call, caller, is_stream=True).interruptible():
                await serve()
        except Exception as error:
            raise call.fail(error) from None
        except asyncio.CancelledError:
            call.note_cancelled()
            raise
        call.succeed()

    async def _send_all(
        self, call: Call, method: Method, caller: Caller, raw: bytes, send: Send
    ) -> None:
        outlet, write = Outlet(call, send), caller.write
        call.offer = partial(self._offer_written, outlet, method, write) if write else outlet.offer
        try:
            with call.hold() as request_hold, call.hold() as reply_hold:
                request = await _parsed(call, method, caller, raw, request_hold)
                async with aclosing(method.start(call, request)) as replies:
                    async for reply in replies:
                        reply_hold.reserve(_size_while_written(caller, reply))
                        if write:
                            reply = await self._written_once(call, method, write, reply)
                        await outlet.send(reply)
                        reply = b""  # An idle watcher must not keep its last reply.
                        reply_hold.resize(0)
                await outlet.drain()
        finally:
            call.offer = None  # It would form a reference cycle.
            outlet.close()

    async def _written_once(self, call: Call, method: Method, write: Write, reply: bytes) -> bytes:
        if (written := self._streamed.get((write, method, reply))) is None:
            written = await _written(call, method, write, reply)
            self._streamed.put((write, method, reply), written, len(reply) + len(written))
        return written

    def _offer_written(self, outlet: Outlet, method: Method, write: Write, reply: bytes) -> bool:
        if (written := self._streamed.get((write, method, reply))) is None:
            if len(reply) > _OFFERED_JSON_BYTES:
                return False
            written = b"".join(write(method.reply_type, reply))
            self._streamed.put((write, method, reply), written, len(reply) + len(written))
        return outlet.offer(written)


def check_players_request(size: int) -> None:
    check_limit("bytes in a player's request", size, SMALL_BYTES)


def _key_is_dead(call: Call) -> Refusal:
    return unauthenticated(wants_token=bool(call.token))


def _shutting_down(call: Call) -> Refusal:
    return Refusal(Reason.SHUTTING_DOWN, "The server is stopping; reconnect and resume.")


def _metered_answer(call: Call, method: Method, caller: Caller, raw: bytes) -> Awaitable[bytes]:
    call.backend.store.scheduler.note_arrival()
    call.quota.note_arrival()
    return call.quota.metered(_answer(call, method, caller, raw))


async def _answer(call: Call, method: Method, caller: Caller, raw: bytes) -> bytes:
    with call.hold() as hold:
        try:
            with call.quota.unary_changes if method.changes else call.quota.unary_reads:
                request = await _parsed(call, method, caller, raw, hold)
                reply = await method.completed(call, await method.start(call, request))
                # A read can be refused for its reply's size, but a change has been made by now.
                resize = hold.resize if method.changes else hold.reserve
                resize(_size_while_written(caller, reply))
                if caller.write:
                    reply = await _written(call, method, caller.write, reply)
        except Overloaded:
            hold.reserve(hold.size or len(raw))
            if call.request is None and len(raw) <= _LOGGED_REQUEST_BYTES:
                method.label(call, caller.read(method.request_type, raw))
            await asyncio.sleep(call.quota.refusal_delay())
            raise
    if call.player or len(reply) > SMALL_BYTES:
        (unsent := call.hold()).resize(len(reply))
        caller.when_sent(lambda: unsent.resize(0))
    return reply


async def _parsed(call: Call, method: Method, caller: Caller, raw: bytes, hold: Hold) -> Message:
    hold.reserve(len(raw))
    await call.quota.turn()
    request = caller.read(method.request_type, raw)
    if call.token:
        narrow_request(call.token, method.who, request)
    hold.reserve(len(raw) + PARSED_BYTES_PER_BYTE * request.ByteSize())
    await method.check_fields(call, request)
    return request


async def _written(call: Call, method: Method, write: Write, reply: bytes) -> bytes:
    pieces = []
    await call.quota.turn()
    for piece in write(method.reply_type, reply):
        pieces.append(piece)
        await call.quota.turn()
    return b"".join(pieces)


def _size_while_written(caller: Caller, reply: bytes) -> int:
    return len(reply) * (_WRITTEN_BYTES_PER_BYTE if caller.write else 1)
