"""From a method, a key and a request's bytes to a reply or a refusal, whatever carried them.

Every call passes through here, so keys, limits, errors and metrics are dealt with once.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import aclosing
from typing import Any, NamedTuple

from google.protobuf.message import Message

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc.access import Keyring, unauthenticated
from croupier_server.rpc.call import Backend, Call
from croupier_server.rpc.command_stream import CommandStream, Receive, Send, stream_commands
from croupier_server.rpc.service import Method, Service, parse


class Caller(NamedTuple):
    """What a transport knows of a call beside its method and bytes."""

    key: str
    traceparent: str
    read: Callable[[type[Message], bytes], Message] = parse
    """This parses the request. It runs only once the key has been accepted."""


class Dispatch:
    """Each way to call returns once the call has succeeded, and otherwise raises a `Refusal`."""

    def __init__(self, backend: Backend, keyring: Keyring, services: Iterable[Service]) -> None:
        self._backend, self._keyring = backend, keyring
        self.methods = [method for service in services for method in service.methods.values()]
        self._commands = stream_commands(self.methods)
        self._stream_keys: dict[asyncio.Task[Any], str] = {}
        self._endings: dict[asyncio.Task[Any], Refusal] = {}
        self._stopping = False

    async def call(self, method: Method, caller: Caller, raw: bytes) -> bytes:
        call = Call(self._backend, method.descriptor.name, caller.traceparent, size=len(raw))
        try:
            await self._identify(call, caller.key)
            reply: bytes = await method.start(call, caller.read(method.request_type, raw))
        except Exception as error:
            raise call.fail(error) from None
        call.succeed()
        return reply

    async def stream(self, method: Method, caller: Caller, raw: bytes, send: Send) -> None:
        async def send_all(call: Call) -> None:
            request = caller.read(method.request_type, raw)
            async with aclosing(method.start(call, request)) as replies:
                async for reply in replies:
                    await send(reply)

        await self._as_stream(method.descriptor.name, caller, send_all)

    async def command_stream(self, caller: Caller, receive: Receive, send: Send) -> None:
        def converse(call: Call) -> Awaitable[None]:
            return CommandStream(call, self._commands).serve(receive, send)

        await self._as_stream("StreamCommands", caller, converse)

    def end_streams(self) -> None:
        """An open stream would hold up a shutdown for its whole grace period."""
        self._stopping = True
        for task in self._stream_keys:
            self._end(task, _stopping())

    def end_streams_of_dead_keys(self) -> None:
        live = {key for key in set(self._stream_keys.values()) if self._keyring.owner(key)}
        for task, key in self._stream_keys.items():
            if key not in live:
                self._end(task, unauthenticated())

    async def _identify(self, call: Call, key: str) -> None:
        if key:
            await self._keyring.learn(key)
        if not (owner := self._keyring.owner(key)):
            raise unauthenticated()
        call.owner = owner

    async def _as_stream(
        self, method: str, caller: Caller, serve: Callable[[Call], Awaitable[None]]
    ) -> None:
        """Count a call against the limits on streams, and let the server end it at any time."""
        task = asyncio.current_task()
        assert task is not None
        call = Call(self._backend, method, caller.traceparent, stream=task)
        try:
            await self._identify(call, caller.key)
            if self._stopping:
                raise _stopping()
            self._stream_keys[task] = caller.key
            with call.stream_slot():
                await serve(call)
        except asyncio.CancelledError:
            if task not in self._endings:
                raise
            task.uncancel()
            raise call.fail(self._endings[task]) from None
        except Exception as error:
            raise call.fail(error) from None
        finally:
            self._stream_keys.pop(task, None)
            self._endings.pop(task, None)
        call.succeed()

    def _end(self, task: "asyncio.Task[Any]", why: Refusal) -> None:
        if task not in self._endings:
            self._endings[task] = why
            task.cancel()


def _stopping() -> Refusal:
    return Refusal(Reason.SHUTTING_DOWN, "The server is stopping; reconnect and resume.")
