"""Messages from plain arguments, each read by the type of the field that it goes in."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from functools import cache, partial
from numbers import Integral, Real
from typing import Any, Protocol, TypeAlias, TypeVar

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message

from croupier import v1
from croupier._vocabulary import ActionName
from croupier.errors import CroupierError, InvalidArgumentError, WrongTypeError

M = TypeVar("M", bound=Message)
Reader = Callable[[Any], Any]


class Identified(Protocol):
    """A handle, or a message that has an id."""

    @property
    def id(self) -> str: ...


ActionLike: TypeAlias = ActionName | str | v1.Action.ValueType
CardLike = str | int | v1.Card
Cards = CardLike | Iterable[CardLike]
Numbers = int | Iterable[int]
RulesLike = str | v1.Rules | None
Seconds = float | timedelta | None
SystemLike = str | Sequence[float]


def build(kind: type[M], /, **arguments: Any) -> M:
    """A message with these fields. An argument that won't go in raises an error that names it."""
    readers, fields = _readers(kind.DESCRIPTOR), {}
    for name, given in arguments.items():
        if given is not None:
            try:
                fields[name] = readers[name](given) if name in readers else given
            except (TypeError, ValueError, OverflowError) as error:
                raise _refusal(kind, name, given, error) from None
    try:
        return kind(**fields)
    except (TypeError, ValueError, OverflowError):
        # Protobuf doesn't say which field it refused, so try each alone.
        for name, value in fields.items():
            try:
                kind(**{name: value})
            except (TypeError, ValueError, OverflowError) as error:
                raise _refusal(kind, name, arguments[name], error) from None
        raise


def wrong_type(name: str, expected: str, given: object) -> WrongTypeError:
    return WrongTypeError(f"Give `{name}` as {expected}, not {reprlib.repr(given)}.")


def listed(given: Any) -> list[Any]:
    """One thing will do where a list is wanted. Text is one thing, unless it is blank."""
    if isinstance(given, str):
        return [given] if given.strip() else []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, dict) else [given]


def pairs(name: str, given: Mapping[Any, Any] | None) -> Iterable[tuple[Any, Any]]:
    if given and not hasattr(given, "items"):
        raise wrong_type(name, "a dict", given)
    return given.items() if given else ()


def from_dict(
    name: str, given: Mapping[Any, Any] | None, kind: type[M], key_field: str, value_field: str
) -> list[M]:
    """A message for each entry of the argument `name`."""
    entries = pairs(name, given)
    try:
        return [build(kind, **{key_field: key, value_field: value}) for key, value in entries]
    except WrongTypeError as error:
        raise WrongTypeError(f"`{name}` maps {key_field} to {value_field}. {error}") from None


def id_of(name: str, thing: str | Identified) -> str:
    found = getattr(thing, "id", thing)
    if not isinstance(found, str):
        raise wrong_type(name, "a handle or its id", thing)
    return found


def enum_numbers(enum: EnumDescriptor | Any) -> dict[str, int]:
    """Each value by its plain name: "stand" for ACTION_STAND."""
    unspecified, *values = enum.values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {value.name.removeprefix(prefix).lower(): value.number for value in values}


def _enum(enum: EnumDescriptor, given: Any) -> Any:
    if not isinstance(given, str):
        return given
    kind, numbers = enum.name.lower(), enum_numbers(enum)
    prefixed = given.strip().lower()
    name = prefixed.removeprefix(f"{kind}_")
    if name != prefixed and name.isdecimal():  # as `action_name` calls a newer server's action
        return int(name)
    if name not in numbers:
        why = f"There is no {kind} {given!r}; choose from {', '.join(numbers)}."
        raise InvalidArgumentError(why, "INVALID_REQUEST")
    return numbers[name]


def whole(given: Any) -> Any:
    return int(given) if isinstance(given, float) and given.is_integer() else given


def _card(given: Any) -> Any:
    is_rank = isinstance(given, Integral) and not isinstance(given, bool)
    return v1.Card(code=str(given)) if is_rank or isinstance(given, str) else given


def _rules(given: Any) -> Any:
    return v1.Rules(preset=given) if isinstance(given, str) else given


def _duration(given: Any) -> timedelta:
    return given if isinstance(given, timedelta) else timedelta(seconds=given)


def _counting_system(given: Any) -> v1.CountingSystem:
    if isinstance(given, v1.CountingSystem):
        return given
    if isinstance(given, str):
        return v1.CountingSystem(name=given)
    tags = list(given)
    if not all(isinstance(tag, Real) for tag in tags):
        raise TypeError
    if any(tag % 1 for tag in tags):
        return v1.CountingSystem(fractional_tags=tags)
    return v1.CountingSystem(tags=map(int, tags))


# For each message that has a plainer form: how to read it, and what to call it in an error.
_MESSAGES: dict[str, tuple[Reader, str]] = {
    "Card": (_card, "a card, such as 'AS'"),
    "CountingSystem": (_counting_system, "a system's name or ten tags"),
    "Duration": (_duration, "seconds or a timedelta"),
    "Rules": (_rules, "a preset's name or `croupier.rules()`"),
}


def _reading(field: FieldDescriptor | Any) -> tuple[Reader | None, str]:
    """How to read one value of a field, if it needs reading, and what is expected."""
    if message := field.message_type:
        is_map = message.GetOptions().map_entry
        return _MESSAGES.get(message.name, (None, "a dict" if is_map else f"a v1.{message.name}"))
    if field.enum_type:
        return partial(_enum, field.enum_type), f"one of {', '.join(enum_numbers(field.enum_type))}"
    plain = {
        field.TYPE_STRING: "text",
        field.TYPE_BYTES: "bytes",
        field.TYPE_BOOL: "True or False",
        field.TYPE_DOUBLE: "a number",
    }
    return (None, plain[field.type]) if field.type in plain else (whole, "a whole number")


def _is_list(field: FieldDescriptor | Any) -> bool:
    is_map = field.message_type and field.message_type.GetOptions().map_entry
    return bool(field.is_repeated and not is_map)


def _each(read: Reader | None, given: Any) -> list[Any]:
    return [read(one) for one in listed(given)] if read else listed(given)


@cache
def _readers(message: Descriptor | Any) -> dict[str, Reader]:
    readers: dict[str, Reader] = {}
    for field in message.fields:
        read, _ = _reading(field)
        if _is_list(field):
            readers[field.name] = partial(_each, read)
        elif read:
            readers[field.name] = read
    return readers


def _refusal(kind: type[Message], name: str, given: object, error: Exception) -> CroupierError:
    if not isinstance(error, TypeError):
        return InvalidArgumentError(f"`{name}` cannot be sent. {error}", "INVALID_REQUEST")
    field = kind.DESCRIPTOR.fields_by_name[name]
    _, expected = _reading(field)
    return wrong_type(name, f"a list, each {expected}" if _is_list(field) else expected, given)
