"""Writing the events that the rules call for as a generator, which reads like the rules page."""

from collections.abc import Generator
from contextlib import suppress
from typing import Any, TypeVar

from croupier import v1

T = TypeVar("T")
Script = Generator[None, v1.Event, T]
"""A generator that is sent each event of a round in turn, at a bare `yield`, and returns a T."""


class RuleBrokenError(Exception):
    """An event breaks the rules. The text ends the sentence "At event 12, ..."."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise RuleBrokenError(otherwise)


def expect(kind: str, otherwise: str) -> Script[Any]:
    """Read the next event, which must be of this kind, and return the message inside it."""
    event = yield
    require(event.WhichOneof("kind") == kind, otherwise)
    return getattr(event, kind)


def starting_with(first: v1.Event, script: Script[None]) -> Script[None]:
    """Run a script whose first event has already been read."""
    with suppress(StopIteration):
        next(script)
        script.send(first)
        while True:
            script.send((yield))


def check_fields(message: Any, **expected: object) -> None:
    for name, right in expected.items():
        if (shown := getattr(message, name)) != right:
            if enum := message.DESCRIPTOR.fields_by_name[name].enum_type:
                right, shown = (enum.values_by_number[one].name for one in (right, shown))
            kind = message.DESCRIPTOR.name
            raise RuleBrokenError(f"{kind}.{name} should be {right!r}, not {shown!r}")
