"""The ways to implement an RPC. A function named `draw_cards` implements `DrawCards`.

Whatever the way, a method ends up as a function from a call and a request to the reply's bytes,
since a repeated request is answered with stored bytes.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import Descriptor, MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from croupier_server.domain.cards.deck import MAX_HANDS_IN_DEAL
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import (
    MAX_MESSAGE_BYTES,
    MAX_REQUEST_ID_CHARACTERS,
    check_limit,
    check_name,
)
from croupier_server.rpc.call import Call
from croupier_server.store.commands import Command, Creation
from croupier_server.store.reading import Reader
from croupier_server.store.requests import Request
from croupier_server.store.things import ID, KINDS, Kind
from croupier_server.store.transaction import Transaction

M = TypeVar("M", bound=Message)

Change = Callable[[Transaction, M], Message]

_NAMES_THINGS = re.compile(rf"(\w+_)?({'|'.join(KINDS)})_ids?")


def parse(kind: type[M], raw: bytes) -> M:
    check_limit("bytes in a message", len(raw), MAX_MESSAGE_BYTES)
    try:
        return kind.FromString(raw)
    except DecodeError:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"The message is not a valid {kind.__name__}; generate your stubs from the contract.",
        ) from None


@dataclass(frozen=True, slots=True, eq=False)
class Method:
    descriptor: MethodDescriptor
    request_type: type[Message]
    reply_type: type[Message]
    run: Callable[[Call, Any], Any]
    """Gives something to await, or for a stream of replies an asynchronous generator."""
    changes: bool

    @property
    def path(self) -> str:
        return f"/{self.descriptor.containing_service.full_name}/{self.descriptor.name}"


class Service:
    def __init__(self, name: str) -> None:
        self.descriptor = descriptor_pool.Default().FindServiceByName(f"croupier.v1.{name}")
        self.methods: dict[str, Method] = {}

    def answer(self, function: Callable[[M], Message]) -> None:
        """Needs nothing but the request."""

        async def run(call: Call, request: M) -> bytes:
            return function(request).SerializeToString()

        self._add(function, run)

    def read(self, function: Callable[[Reader, M], Awaitable[Message]]) -> None:
        """Looks at what is stored."""

        async def run(call: Call, request: M) -> bytes:
            return (await function(call.reader(), request)).SerializeToString()

        self._add(function, run)

    def lookup(self, function: Callable[[Call, M], Awaitable[Message]]) -> None:
        """Reads more of the store than things and their events."""

        async def run(call: Call, request: M) -> bytes:
            return (await function(call, request)).SerializeToString()

        self._add(function, run)

    def change(self, function: Change[M]) -> None:
        """Changes the things that the request names, all or none, and once for each request id."""
        self._add_change(function)

    def change_with_holders(self, function: Change[M]) -> None:
        """Changes a deck, and perhaps any hand that holds its cards."""
        self._add_change(function, with_holders=True)

    def creation(self, kind: Kind[Any]) -> Callable[[Change[M]], None]:
        """Creates one thing of this kind, under the request's key if it has one."""
        return lambda function: self._add_change(function, creates=kind)

    def analysis(self, function: Callable[[Call, M], Awaitable[Message]]) -> None:
        """Waits for a worker, in a bounded queue."""

        async def run(call: Call, request: M) -> bytes:
            with call.analysis_slot():
                return (await function(call, request)).SerializeToString()

        self._add(function, run)

    def stream(self, function: Callable[[Call, M], AsyncGenerator[bytes, None]]) -> None:
        """Sends many replies to one request."""
        self._add(function, function)

    def _described(self, function: Callable[..., Any]) -> MethodDescriptor:
        descriptor: MethodDescriptor
        descriptor = self.descriptor.methods_by_name[function.__name__.title().replace("_", "")]
        return descriptor

    def _add(
        self, function: Callable[..., Any], run: Callable[[Call, Any], Any], changes: bool = False
    ) -> None:
        descriptor = self._described(function)
        request, reply = map(GetMessageClass, (descriptor.input_type, descriptor.output_type))
        self.methods[descriptor.name] = Method(descriptor, request, reply, run, changes)

    def _add_change(
        self, function: Change[M], creates: Kind[Any] | None = None, with_holders: bool = False
    ) -> None:
        method = self._described(function).name

        def submit(call: Call, request: Any) -> "asyncio.Future[bytes]":
            def decide(tx: Transaction) -> bytes:
                return function(tx, request).SerializeToString()

            command = Command(call.owner, _ids(request), decide, size=call.size)
            if request_id := request.request_id:
                check_name("request_id", request_id, MAX_REQUEST_ID_CHARACTERS)
                # Serialized afresh, since callers may order the same fields differently.
                content = request.SerializeToString(deterministic=True)
                scope = (call.owner.name, method, target(request), request_id)
                command.request = Request.of(*scope, content)
            if creates:
                check_name("key", request.key)
                command.creates = Creation(creates, request.key)
            if with_holders:
                command.holders_of = target(request)
            return call.backend.store.scheduler.submit(command, call.stream)

        self._add(function, submit, changes=True)


def target(request: Message) -> str:
    """The id of the thing that a request names first, if any."""
    fields = _id_fields(request.DESCRIPTOR)
    return getattr(request, fields[0]) if fields else ""


@cache
def _id_fields(request: Descriptor) -> list[str]:
    return [field.name for field in request.fields if _NAMES_THINGS.fullmatch(field.name)]


def _ids(request: Message) -> list[str]:
    """What could be an id in the request. The method itself refuses the rest."""
    ids: list[str] = []
    for field in _id_fields(request.DESCRIPTOR):
        value = getattr(request, field)
        ids += [value] if isinstance(value, str) else value[:MAX_HANDS_IN_DEAL]
    return [one for one in ids if ID.fullmatch(one)]
