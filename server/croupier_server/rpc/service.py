"""The ways to implement an RPC. A function named `draw_cards` implements `DrawCards`.

A decorator's arguments are the fields of the request that name things, such as "deck_id". A change
may load only those things. The first is the call's *target*, which is logged, and to which the
request id belongs. A released method must therefore keep the same first field. `who` lets
players' tokens call the method, which by default they may not.

Every method ends up as a function from a call and a request to the reply's bytes, because a
repeated request is answered with stored bytes.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import Descriptor, MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from croupier import v1
from croupier_server.auth.permissions import Who
from croupier_server.domain import limits
from croupier_server.domain.cards.deck import MAX_HANDS_IN_DEAL
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc import unknown_fields
from croupier_server.rpc.call import Call
from croupier_server.store.kinds.kind import ID, Kind
from croupier_server.store.reading.reader import Reader
from croupier_server.store.writing.command import Command, Creation
from croupier_server.store.writing.idempotency import Request, fingerprint
from croupier_server.store.writing.transaction import Transaction

M = TypeVar("M", bound=Message)
Context = TypeVar("Context")
Result = TypeVar("Result")

Decorator = Callable[[Callable[[Context, Any], Result]], None]
"""A decorator registers a function that takes a `Context` and a request."""
Completion = Callable[[Reader, type[Message], bytes], Awaitable[bytes]]
"""A completion adds to a committed change's reply what is too large to store with a request id."""


def rpc_name(function: Callable[..., Any]) -> str:
    return function.__name__.title().replace("_", "")


def parse(kind: type[M], raw: bytes) -> M:
    limits.check_limit("bytes in a message", len(raw), limits.MAX_MESSAGE_BYTES)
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
    names: tuple[str, ...]
    run: Callable[[Call, Any], Any]
    changes: bool
    completion: Completion | None
    who: Who

    @property
    def path(self) -> str:
        return f"/{self.descriptor.containing_service.full_name}/{self.descriptor.name}"

    def label(self, call: Call, request: Message) -> None:
        call.method, call.request = self.descriptor.name, request
        call.target = getattr(request, self.names[0]) if self.names else ""

    async def check_fields(self, call: Call, request: Any) -> None:
        """Refuse a field that the server doesn't know. Call this before `start`.

        A change with a request id is refused later, once the store has found that it is no repeat.
        """
        if self.request_type is v1.RunCommandsRequest:
            unknown_fields.check_envelope(request)
        elif unknown_fields.has_any(request):
            self.label(call, request)
            why = await unknown_fields.describe_first(request, call.quota)
            if not (self.changes and request.request_id):
                raise Refusal(Reason.INVALID_REQUEST, why)
            content = await unknown_fields.in_field_order(request, call.quota)
            call.unknown_field = unknown_fields.UnknownField(why, fingerprint(content))

    def start(self, call: Call, request: Message) -> Any:
        """Return something to await, or for a stream of replies an asynchronous generator."""
        self.label(call, request)
        return self.run(call, request)

    async def completed(self, call: Call, reply: bytes) -> bytes:
        if not self.completion:
            return reply
        return await self.completion(call.reader(), self.reply_type, reply)


METHODS_BY_REQUEST: dict[Descriptor, Method] = {}
"""Every service's methods, by their request's type, which is how a command names its method."""


class Service:
    def __init__(self, name: str) -> None:
        self.descriptor = descriptor_pool.Default().FindServiceByName(f"croupier.v1.{name}")
        self.methods: dict[str, Method] = {}

    def answer(self, function: Callable[[M], Message]) -> None:
        """The method needs nothing but the request."""

        async def run(call: Call, request: M) -> bytes:
            return function(request).SerializeToString()

        self._add(function, run, ())

    def read(
        self, *names: str, who: Who = Who.NOBODY_ELSE
    ) -> Decorator[Reader, Awaitable[Message]]:
        """The method looks at what is stored."""

        def register(function: Callable[[Reader, Any], Awaitable[Message]]) -> None:
            async def run(call: Call, request: Message) -> bytes:
                async with (reader := call.reader()).permit():
                    return (await function(reader, request)).SerializeToString()

            self._add(function, run, names, who=who)

        return register

    def call(self, *names: str, who: Who = Who.NOBODY_ELSE) -> Decorator[Call, Awaitable[Message]]:
        """The method needs to know its caller, and changes no thing."""

        def register(function: Callable[[Call, Any], Awaitable[Message]]) -> None:
            async def run(call: Call, request: Message) -> bytes:
                return (await function(call, request)).SerializeToString()

            self._add(function, run, names, who=who)

        return register

    def change(
        self,
        *names: str,
        with_holders: bool = False,
        completion: Completion | None = None,
        who: Who = Who.NOBODY_ELSE,
    ) -> Decorator[Transaction, Message | bytes]:
        """The method changes things, all or none, and once for each request id.

        `with_holders` lets it also change any hand that holds a card of its target, a deck.
        """
        return lambda function: self._add_change(
            function, names, None, with_holders, completion, who
        )

    def creation(self, kind: Kind[Any]) -> Decorator[Transaction, Message]:
        """The method creates one thing of this kind, under the request's key if it has one."""
        return lambda function: self._add_change(function, (), kind, with_holders=False)

    def analysis(self, *names: str) -> Decorator[Call, Awaitable[Message]]:
        """The method waits for a worker, in a bounded queue."""

        def register(function: Callable[[Call, Any], Awaitable[Message]]) -> None:
            async def run(call: Call, request: Message) -> bytes:
                with call.analysis_slot():
                    return (await function(call, request)).SerializeToString()

            self._add(function, run, names)

        return register

    def commands(self, function: Callable[[Call, M], Awaitable[bytes]]) -> None:
        """The method runs other methods, which each declare what they name."""
        self._add(function, function, (), changes=True)

    def stream(
        self, *names: str, who: Who = Who.NOBODY_ELSE
    ) -> Decorator[Call, AsyncGenerator[bytes, None]]:
        """The method sends many replies to one request."""
        return lambda function: self._add(function, function, names, who=who)

    def _add(
        self,
        function: Callable[..., Any],
        run: Callable[[Call, Any], Any],
        names: tuple[str, ...],
        changes: bool = False,
        completion: Completion | None = None,
        who: Who = Who.NOBODY_ELSE,
    ) -> None:
        descriptor = self.descriptor.methods_by_name[rpc_name(function)]
        request, reply = map(GetMessageClass, (descriptor.input_type, descriptor.output_type))
        method = Method(descriptor, request, reply, names, run, changes, completion, who)
        self.methods[descriptor.name] = METHODS_BY_REQUEST[descriptor.input_type] = method

    def _add_change(
        self,
        function: Callable[[Transaction, Any], Message | bytes],
        names: tuple[str, ...],
        creates: Kind[Any] | None,
        with_holders: bool,
        completion: Completion | None = None,
        who: Who = Who.NOBODY_ELSE,
    ) -> None:
        def submit(call: Call, request: Any) -> "asyncio.Future[bytes]":
            def decide(tx: Transaction) -> bytes:
                if call.unknown_field:
                    raise Refusal(Reason.INVALID_REQUEST, call.unknown_field.why)
                reply = function(tx, request)
                return reply if isinstance(reply, bytes) else reply.SerializeToString()

            command = Command(call.owner, _ids(request, names), decide, is_players=bool(call.token))
            if request_id := request.request_id:
                limits.check_name("request_id", request_id, limits.MAX_REQUEST_ID_CHARACTERS)
                # The request is serialized afresh, since callers may order its fields differently.
                content = request.SerializeToString(deterministic=True)
                owner, player = call.owner.name, call.token.sub if call.token else ""
                command.request = Request.of(
                    owner, call.method, call.target, request_id, content, player
                )
                if getattr(request, "turn_token", ""):
                    command.request = _without_turn_token(command.request, request)
                if unknown := call.unknown_field:
                    command.request = command.request._replace(old_fingerprint=unknown.fingerprint)
            if creates:
                limits.check_name("key", request.key)
                command.creates = Creation(creates, request.key)
            if with_holders:
                command.holders_of = call.target
            return call.backend.store.scheduler.submit(command, call.stream)

        self._add(function, submit, names, changes=True, completion=completion, who=who)


def _without_turn_token(whole: Request, message: Any) -> Request:
    """Leave the turn token out of the fingerprint, since an SDK may repeat a move with another."""
    token, message.turn_token = message.turn_token, ""  # This costs far less than a copy.
    content = message.SerializeToString(deterministic=True)
    message.turn_token = token
    return whole._replace(fingerprint=fingerprint(content), old_fingerprint=whole.fingerprint)


def _ids(request: Message, names: tuple[str, ...]) -> list[str]:
    """The well-formed ids in those fields. The method itself refuses any others."""
    ids: list[str] = []
    for field in names:
        value = getattr(request, field)
        ids += [value] if isinstance(value, str) else value[:MAX_HANDS_IN_DEAL]
    return [one for one in ids if ID.fullmatch(one)]
