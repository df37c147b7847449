"""Asyncio methods from the functions that build calls, with their signatures and docs."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar

from croupier import v1
from croupier._calls.call import Call, as_method, like, prepare

P = ParamSpec("P")
T = TypeVar("T")
H = TypeVar("H")


def unary(
    build: Callable[Concatenate[Any, P], Call[T]],
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    return handle(build, lambda owner, result: result)


def handle(
    build: Callable[Concatenate[Any, P], Call[T]], wrap: Callable[[Any, T], H]
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, H]]:
    async def method(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> H:
        return wrap(self, await self._runner.run(prepare(build, self, *args, **kwargs)))

    return like(build, method)


def paged(
    build: Callable[Concatenate[Any, P], Call[Iterable[T]]],
) -> Callable[Concatenate[Any, P], AsyncGenerator[T, None]]:
    return as_method(build, lambda owner, call: owner._runner.pages(call))


def streamed(
    build: Callable[Concatenate[Any, P], Call[T]],
) -> Callable[Concatenate[Any, P], AsyncGenerator[T, None]]:
    return as_method(build, lambda owner, call: owner._runner.stream(call))


def watched(
    build: Callable[Concatenate[Any, P], Call[Iterable[v1.Event]]],
) -> Callable[Concatenate[Any, P], AsyncGenerator[v1.Event, None]]:
    return as_method(build, lambda owner, call: owner._runner.watch(call))
