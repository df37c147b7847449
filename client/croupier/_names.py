"""Messages from plain names: `rules("vegas", dealer="hits_soft_17")`, `"stand"`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, Unpack

from google.protobuf.descriptor import EnumDescriptor, FieldDescriptor

from croupier import v1
from croupier.errors import InvalidArgumentError

ActionLike: TypeAlias = str | v1.Action.ValueType
SystemLike = str | Sequence[int]

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "off", "0"), False)


class RuleChanges(TypedDict, total=False):
    """The rules by name. The rules page says what each one means."""

    decks: int
    penetration: float
    seats: int
    dealer: str
    hole_card: str
    naturals: bool
    blackjack_pays: str
    twenty_one_wins: bool
    double_on: str
    double_after_split: bool
    max_hands: int
    resplit_aces: bool
    hit_split_aces: bool
    surrender: str
    insurance: bool
    min_bet: int
    max_bet: int | None
    natural_takes: str
    charlie: int | None


def rules(preset: str = "simple", **changes: Unpack[RuleChanges]) -> v1.Rules:
    """A preset, or shorthand such as "6D H17 DAS LS", with some rules changed.

    Any value may also be text, such as "2" or "yes".
    """
    message = v1.Rules(preset=preset)
    for name, value in changes.items():
        if name not in RuleChanges.__annotations__:
            names = ", ".join(RuleChanges.__annotations__)
            raise _bad_rule(f"There is no rule {name!r}; choose from {names}.")
        if value is None or (name in ("max_bet", "charlie") and str(value).lower() == "none"):
            continue
        field = v1.Rules.DESCRIPTOR.fields_by_name[name]
        try:
            setattr(message, name, _from_text(field, value) if isinstance(value, str) else value)
        except (KeyError, TypeError, ValueError):
            raise _bad_rule(f"Set {name} to {_expected(field)}, not {value!r}.") from None
    return message


def counting(
    system: SystemLike = "hi_lo",
    *,
    ramp: Mapping[int, int] | None = None,
    illustrious_18: bool = False,
    index_plays: Iterable[v1.IndexPlay] = (),
) -> v1.Counting:
    """How a simulated player counts: a system's name or ten tags, and units to bet by count."""
    return v1.Counting(
        system=counting_system(system),
        ramp=[v1.BetStep(count=count, units=units) for count, units in (ramp or {}).items()],
        illustrious_18=illustrious_18,
        index_plays=index_plays,
    )


def index_play(
    hand: str, up: str, index: int, at_or_above: ActionLike, below: ActionLike
) -> v1.IndexPlay:
    """A decision that changes at a count: `index_play("16", "T", 0, "stand", "hit")`."""
    return v1.IndexPlay(
        hand=hand,
        up=v1.Card(code=up),
        index=index,
        at_or_above=action_number(at_or_above),
        below=action_number(below),
    )


def action_name(action: v1.Action.ValueType) -> str:
    """The name of an action in a reply, such as "stand" for `best`."""
    return v1.Action.Name(action).removeprefix("ACTION_").lower()


def action_number(action: ActionLike) -> v1.Action.ValueType:
    if not isinstance(action, str):
        return action
    numbers = _numbers(v1.Action.DESCRIPTOR)
    name = action.strip().lower().removeprefix("action_")
    if name not in numbers:
        raise InvalidArgumentError(
            f"There is no action {action!r}; choose from {', '.join(numbers)}.", "INVALID_REQUEST"
        )
    return v1.Action.ValueType(numbers[name])


def counting_system(system: SystemLike) -> v1.CountingSystem:
    if isinstance(system, str):
        return v1.CountingSystem(name=system.replace("-", "_"))
    return v1.CountingSystem(tags=system)


def _numbers(enum: EnumDescriptor | Any) -> dict[str, int]:
    unspecified, *values = enum.values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {value.name.removeprefix(prefix).lower(): value.number for value in values}


def _from_text(field: FieldDescriptor | Any, text: str) -> object:
    text = text.strip().lower()
    if field.enum_type:
        return _numbers(field.enum_type)[text]
    if field.type == field.TYPE_BOOL:
        return _TRUTHS[text]
    if field.type == field.TYPE_STRING:
        return text
    return float(text) if field.type == field.TYPE_DOUBLE else int(text)


def _expected(field: FieldDescriptor | Any) -> str:
    if field.enum_type:
        return f"one of {', '.join(_numbers(field.enum_type))}"
    kinds = {
        field.TYPE_BOOL: "true or false",
        field.TYPE_STRING: "a ratio such as '3:2'",
        field.TYPE_DOUBLE: "a share such as 0.75",
    }
    return kinds.get(field.type, "a whole number")


def _bad_rule(message: str) -> InvalidArgumentError:
    return InvalidArgumentError(message, "INVALID_RULES")
