"""Blocking methods from the functions that build calls, with their signatures and docs."""

from collections.abc import Callable, Generator, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar

from croupier import v1
from croupier._calls.call import Call, as_method

P = ParamSpec("P")
T = TypeVar("T")
H = TypeVar("H")


def unary(build: Callable[Concatenate[Any, P], Call[T]]) -> Callable[Concatenate[Any, P], T]:
    return as_method(build, lambda owner, call: owner._runner.run(call))


def handle(
    build: Callable[Concatenate[Any, P], Call[str]], wrap: Callable[[Any, str], H]
) -> Callable[Concatenate[Any, P], H]:
    return as_method(build, lambda owner, call: wrap(owner, owner._runner.run(call)))


def paged(
    build: Callable[Concatenate[Any, P], Call[Iterable[T]]],
) -> Callable[Concatenate[Any, P], Generator[T, None, None]]:
    return as_method(build, lambda owner, call: owner._runner.pages(call))


def streamed(
    build: Callable[Concatenate[Any, P], Call[T]],
) -> Callable[Concatenate[Any, P], Generator[T, None, None]]:
    return as_method(build, lambda owner, call: owner._runner.stream(call))


def watched(
    build: Callable[Concatenate[Any, P], Call[Iterable[v1.Event]]],
) -> Callable[Concatenate[Any, P], Generator[v1.Event, None, None]]:
    return as_method(build, lambda owner, call: owner._runner.watch(call))
