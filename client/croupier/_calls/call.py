"""A request that is ready to send, and the arguments that many requests share."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import Signature, signature
from typing import Any, Generic, Protocol, TypedDict, TypeVar

from google.protobuf.message import Message

from croupier import v1
from croupier.errors import InvalidArgumentError

T = TypeVar("T")

CardLike = str | v1.Card
Cards = str | Iterable[CardLike]
RulesLike = str | v1.Rules | None

COMMANDS = {
    field.message_type.name: field.name
    for field in v1.StreamCommandsRequest.DESCRIPTOR.fields
    if field.message_type
}
"""The field that carries each kind of request on a command stream."""


class Identified(Protocol):
    @property
    def id(self) -> str: ...


class Guards(TypedDict, total=False):
    """What every change to a deck or a hand can take."""

    expected_version: int | None
    request_id: str


@dataclass(frozen=True, slots=True)
class Call(Generic[T]):
    request: Any
    result: Callable[[Any], T]
    analysis: bool = False

    @property
    def request_id(self) -> str:
        return getattr(self.request, "request_id", "")

    @property
    def command(self) -> str | None:
        return COMMANDS.get(type(self.request).__name__)


class Handle:
    def __init__(self, runner: Any, thing_id: str) -> None:
        self._runner = runner
        self.id = thing_id

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"


class SeatHandle:
    def __init__(self, runner: Any, table_id: str, player_id: str) -> None:
        self._runner = runner
        self.table_id = table_id
        self.player_id = player_id

    def __repr__(self) -> str:
        return f"Seat({self.table_id!r}, {self.player_id!r})"


def as_method(
    build: Callable[..., Call[Any]], send: Callable[[Any, Call[Any]], T]
) -> Callable[..., T]:
    """A method that builds a call and sends it."""

    def method(self: Any, /, *args: Any, **kwargs: Any) -> T:
        return send(self, prepare(build, self, *args, **kwargs))

    return like(build, method)


def like(build: Callable[..., Call[Any]], method: Callable[..., T]) -> Callable[..., T]:
    """Give a method the builder's arguments and docs, for `help` and for editors."""
    method.__name__ = method.__qualname__ = build.__name__
    method.__doc__ = build.__doc__
    vars(method)["__signature__"] = signature(build).replace(return_annotation=Signature.empty)
    return method


def prepare(build: Callable[..., Call[T]], /, *args: Any, **kwargs: Any) -> Call[T]:
    """Build a call. A change with no request id gets one, so that retries are safe."""
    try:
        call = build(*args, **kwargs)
    except (ValueError, OverflowError) as error:
        raise InvalidArgumentError(f"That cannot be sent. {error}", "INVALID_REQUEST") from None
    if getattr(call.request, "request_id", None) == "":
        call.request.request_id = uuid.uuid4().hex
    return call


def whole(request: Message, kind: type[T], *, analysis: bool = False) -> Call[T]:
    """A call whose result is its reply."""
    return Call(request, lambda reply: reply, analysis)


def card(given: CardLike) -> v1.Card:
    return v1.Card(code=given) if isinstance(given, str) else given


def cards(given: Cards) -> list[v1.Card]:
    if isinstance(given, str):
        return [v1.Card(code=given)] if given.strip() else []
    return [card(one) for one in given]


def rules(given: RulesLike) -> v1.Rules | None:
    return v1.Rules(preset=given) if isinstance(given, str) else given


def id_of(thing: str | Identified) -> str:
    return thing if isinstance(thing, str) else thing.id
