"""The ways to implement an RPC. A function named `draw_cards` implements `DrawCards`.

Whatever the way, a method ends up as a function from a call and a request to the reply's bytes,
since a repeated request is answered with stored bytes.
"""

from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, TypeVar

from google.protobuf import descriptor_pool
from google.protobuf.message import DecodeError, Message

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import (
    MAX_MESSAGE_BYTES,
    MAX_REQUEST_ID_CHARACTERS,
    check_limit,
    check_name,
)
from croupier_server.rpc.call import Call
from croupier_server.store import requests
from croupier_server.store.interface import Session
from croupier_server.store.transaction import Transaction

M = TypeVar("M", bound=Message)

Unary = Callable[[Call, Any], Awaitable[bytes]]
Streaming = Callable[[Call, Any], AsyncGenerator[bytes, None]]


def parse(kind: type[M], raw: bytes) -> M:
    check_limit("bytes in a message", len(raw), MAX_MESSAGE_BYTES)
    try:
        return kind.FromString(raw)
    except DecodeError:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"The message is not a valid {kind.__name__}; generate your stubs from the contract.",
        ) from None


def method_name(snake_case: str) -> str:
    return snake_case.title().replace("_", "")


class Service:
    def __init__(self, name: str) -> None:
        self.descriptor = descriptor_pool.Default().FindServiceByName(f"croupier.v1.{name}")
        self.unary: dict[str, Unary] = {}
        self.streaming: dict[str, Streaming] = {}
        self.conversations: dict[str, Unary] = {}

    def answer(self, function: Callable[[M], Message]) -> None:
        """Needs nothing but the request."""

        async def run(call: Call, request: M) -> bytes:
            return function(request).SerializeToString()

        self.unary[method_name(function.__name__)] = run

    def read(self, function: Callable[[Transaction, M], Message]) -> None:
        """Looks at what is stored."""

        def run(call: Call, request: M) -> Awaitable[bytes]:
            def work(session: Session) -> bytes:
                return function(Transaction(session, call.owner), request).SerializeToString()

            return call.backend.store.read(work)

        self.unary[method_name(function.__name__)] = run

    def change(self, function: Callable[[Transaction, M], Message]) -> None:
        """Changes what is stored, in one transaction, and once for each request id."""
        name = method_name(function.__name__)
        first_field = self.descriptor.methods_by_name[name].input_type.fields[0].name
        target_field = first_field if first_field.endswith("_id") else ""

        def run(call: Call, request: Any) -> Awaitable[bytes]:
            request_id = request.request_id
            check_name("request_id", request_id, MAX_REQUEST_ID_CHARACTERS)

            def work(session: Session) -> bytes:
                tx = Transaction(session, call.owner)

                def reply() -> bytes:
                    return function(tx, request).SerializeToString()

                if not request_id:
                    return reply()
                target = getattr(request, target_field, "")
                # Serialized afresh, since callers may order the same fields differently.
                content = request.SerializeToString(deterministic=True)
                return requests.once(tx, name, target, request_id, content, reply)

            return call.backend.store.write(work)

        self.unary[name] = run

    def analysis(self, function: Callable[[Call, M], Awaitable[Message]]) -> None:
        """Waits for a worker, in a bounded queue."""

        async def run(call: Call, request: M) -> bytes:
            with call.analysis_slot():
                return (await function(call, request)).SerializeToString()

        self.unary[method_name(function.__name__)] = run

    def stream(self, function: Streaming) -> None:
        """Sends many replies to one request."""
        self.streaming[method_name(function.__name__)] = function

    def conversation(self, function: Unary) -> None:
        """Answers each message of a two-way stream in turn, given as bytes."""
        self.conversations[method_name(function.__name__)] = function
