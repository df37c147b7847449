"""The one boundary that every call crosses: who is calling, what went wrong, and how it went."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any

import grpc
from google.protobuf import message_factory
from google.protobuf.descriptor import MethodDescriptor

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc import errors
from croupier_server.rpc.access import Keyring, unauthenticated
from croupier_server.rpc.call import Backend, Call
from croupier_server.rpc.service import Service, parse

Context = grpc.aio.ServicerContext[bytes, bytes]
Serve = Callable[[Call, Any, Context], Awaitable[Any]]


class Boundary:
    def __init__(self, backend: Backend, keyring: Keyring) -> None:
        self._backend = backend
        self._keyring = keyring
        self._stream_keys: dict[asyncio.Task[Any], str] = {}
        self._endings: dict[asyncio.Task[Any], Refusal] = {}

    def handler(self, service: Service) -> grpc.GenericRpcHandler:
        """Messages cross as bytes, so that one which cannot be parsed gets a proper refusal."""
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
        for method in service.descriptor.methods:
            handler: grpc.RpcMethodHandler[Any, Any]
            if not method.server_streaming:
                handler = grpc.unary_unary_rpc_method_handler(self._unary(service, method))
            elif method.client_streaming:
                handler = grpc.stream_stream_rpc_method_handler(self._conversing(service, method))
            else:
                handler = grpc.unary_stream_rpc_method_handler(self._streaming(service, method))
            handlers[method.name] = handler
        return grpc.method_handlers_generic_handler(service.descriptor.full_name, handlers)

    def end_streams(self) -> None:
        """An open stream would hold up a shutdown for its whole grace period."""
        stopping = Refusal(Reason.SHUTTING_DOWN, "The server is stopping; reconnect and resume.")
        for task in self._stream_keys:
            self._end(task, stopping)

    def end_streams_of_dead_keys(self) -> None:
        live = {key for key in set(self._stream_keys.values()) if self._keyring.owner(key)}
        for task, key in self._stream_keys.items():
            if key not in live:
                self._end(task, unauthenticated())

    def _end(self, task: "asyncio.Task[Any]", why: Refusal) -> None:
        if task not in self._endings:
            self._endings[task] = why
            task.cancel()

    def _unary(self, service: Service, method: MethodDescriptor) -> Callable[..., Any]:
        run, kind = service.unary[method.name], message_factory.GetMessageClass(method.input_type)
        return self._guarded(method, lambda call, raw, context: run(call, parse(kind, raw)))

    def _streaming(self, service: Service, method: MethodDescriptor) -> Callable[..., Any]:
        run = service.streaming[method.name]
        kind = message_factory.GetMessageClass(method.input_type)

        async def send_all(call: Call, raw: bytes, context: Context) -> None:
            async with aclosing(run(call, parse(kind, raw))) as replies:
                async for reply in replies:
                    await context.write(reply)

        return self._guarded(method, self._as_stream(send_all))

    def _conversing(self, service: Service, method: MethodDescriptor) -> Callable[..., Any]:
        answer = service.conversations[method.name]

        async def answer_each(call: Call, requests: object, context: Context) -> None:
            while isinstance(raw := await context.read(), bytes):
                await context.write(await answer(call, raw))

        return self._guarded(method, self._as_stream(answer_each))

    def _as_stream(self, run: Serve) -> Serve:
        """Count it against the limits on streams, and let the server end it."""

        async def serve(call: Call, raw: Any, context: Context) -> None:
            task = asyncio.current_task()
            assert task is not None
            self._stream_keys[task] = _presented_key(context)
            try:
                with call.stream_slot():
                    await run(call, raw, context)
            except asyncio.CancelledError:
                if task not in self._endings:
                    raise
                task.uncancel()
                raise self._endings[task] from None
            except grpc.aio.InternalError:
                raise asyncio.CancelledError from None  # the caller went away in mid-write
            finally:
                del self._stream_keys[task]
                self._endings.pop(task, None)

        return serve

    def _guarded(self, method: MethodDescriptor, serve: Serve) -> Callable[..., Any]:
        name, observe = method.name, self._backend.observe

        async def guarded(raw: Any, context: Context) -> Any:
            started, owner = time.perf_counter(), None
            try:
                if key := _presented_key(context):
                    await self._keyring.learn(key)
                if not (owner := self._keyring.owner(key)):
                    raise unauthenticated()
                reply = await serve(Call(self._backend, owner), raw, context)
            except Exception as error:
                refusal = errors.as_refusal(error)
            else:
                observe(name, owner.name, None, time.perf_counter() - started)
                return reply
            observe(name, owner.name if owner else "", refusal, time.perf_counter() - started)
            # Outside the `try`, since aborting raises an exception of its own.
            return await context.abort_with_status(errors.status(refusal))

        return guarded


def _presented_key(context: Context) -> str:
    for name, value in context.invocation_metadata() or ():
        if name == "authorization":
            scheme, _, key = str(value).partition(" ")
            return key.strip() if scheme.lower() == "bearer" else ""
    return ""
