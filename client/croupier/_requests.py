"""Builds messages from plain arguments, converting each to the type of its field."""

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
Converter = Callable[[Any], Any]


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
SideStakes = Mapping[str, int] | Sequence[Mapping[str, int]] | None
SystemLike = str | Sequence[float]


def build(kind: type[M], /, **arguments: Any) -> M:
    """Build a message with these fields. A bad argument raises an error that names it."""
    converters, fields = _converters(kind.DESCRIPTOR), {}
    for name, given in arguments.items():
        if given is not None:
            try:
                fields[name] = converters[name](given) if name in converters else given
            except (TypeError, ValueError, OverflowError) as error:
                raise _argument_error(kind, name, given, error) from None
    try:
        return kind(**fields)
    except (TypeError, ValueError, OverflowError):
        # Protobuf doesn't say which field it refused, so try each alone.
        for name, value in fields.items():
            try:
                kind(**{name: value})
            except (TypeError, ValueError, OverflowError) as error:
                raise _argument_error(kind, name, arguments[name], error) from None
        raise


def wrong_type(name: str, expected: str, given: object) -> WrongTypeError:
    shown = f"a v1.{type(given).__name__}" if isinstance(given, Message) else reprlib.repr(given)
    return WrongTypeError(f"Give `{name}` as {expected}, not {shown}.")


def listed(given: Any) -> list[Any]:
    """Make a list of an iterable or of a single value. Text is a single value, or none if blank."""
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
    """Map each plain name in an enum, such as "stand" for ACTION_STAND, to its number."""
    unspecified, *values = enum.values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {value.name.removeprefix(prefix).lower(): value.number for value in values}


def _enum(enum: EnumDescriptor, given: Any) -> Any:
    if not isinstance(given, str):
        return given
    kind, numbers = enum.name.lower(), enum_numbers(enum)
    prefixed = given.strip().lower()
    name = prefixed.removeprefix(f"{kind}_")
    if name != prefixed and name.isdecimal():  # such as "action_8", from `action_name`
        return int(name)
    if name not in numbers:
        why = f"There is no {kind} {given!r}; choose from {', '.join(numbers)}."
        raise InvalidArgumentError(why, "INVALID_REQUEST")
    return numbers[name]


def whole(given: Any) -> Any:
    """Turn a float that is a whole number, such as 1e8, into an int. Leave anything else alone."""
    return int(given) if isinstance(given, float) and given.is_integer() else given


def _bet_limits(given: Any) -> v1.BetLimits:
    if isinstance(given, v1.BetLimits):
        return given
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise TypeError
    return v1.BetLimits(minimum=given[0], maximum=given[1])


def _card(given: Any) -> Any:
    if isinstance(given, dict):
        try:
            return v1.Card(**given)
        except ValueError:
            raise TypeError from None  # whose message says how to write a card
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
    return v1.CountingSystem(tags=tags)


# Each message that has a plainer form has a converter, and a description for errors.
_MESSAGES: dict[str, tuple[Converter, str]] = {
    "BetLimits": (_bet_limits, "the least and the greatest bet, such as (25, 200)"),
    "Card": (_card, "a card, such as 'AS'"),
    "CountingSystem": (_counting_system, "a system's name or ten tags"),
    "Duration": (_duration, "seconds or a timedelta"),
    "Rules": (_rules, "a preset's name or `croupier.rules()`"),
}


def _conversion(field: FieldDescriptor | Any) -> tuple[Converter | None, str]:
    """Return the converter for one value of a field, if it needs one, and a description."""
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


def _each(convert: Converter | None, given: Any) -> list[Any]:
    return [convert(one) for one in listed(given)] if convert else listed(given)


@cache
def _converters(message: Descriptor | Any) -> dict[str, Converter]:
    converters: dict[str, Converter] = {}
    for field in message.fields:
        convert, _ = _conversion(field)
        if _is_list(field):
            converters[field.name] = partial(_each, convert)
        elif convert:
            converters[field.name] = convert
    return converters


def _argument_error(
    kind: type[Message], name: str, given: object, error: Exception
) -> CroupierError:
    if not isinstance(error, TypeError):
        return InvalidArgumentError(f"`{name}` cannot be sent. {error}", "INVALID_REQUEST")
    field = kind.DESCRIPTOR.fields_by_name[name]
    _, expected = _conversion(field)
    return wrong_type(name, f"a list, each {expected}" if _is_list(field) else expected, given)
