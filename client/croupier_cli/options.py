"""Flags that several commands share."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Annotated, Any

import typer

import croupier
from croupier import v1

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Shoe = Annotated[
    str, typer.Option(metavar="COUNTS", help="Ten counts (A, 2 to 9, T), for a depleted shoe.")
]
Codes = Annotated[
    list[str] | None,
    typer.Option("--code", metavar="CODE=PLAY", help="What a chart's private code means: B=Ds."),
]
System = Annotated[
    str | None,
    typer.Option(
        metavar="NAME_OR_TAGS",
        help="hi_lo (the default), ko, hi_opt_i, hi_opt_ii, omega_ii, zen, halves, "
        "or tags for A, 2 to 9, T.",
    ),
]


@dataclass(frozen=True)
class House:
    preset: Annotated[
        str | None,
        typer.Option(
            "--rules",
            metavar="PRESET",
            help='simple (the default), vegas, european, or shorthand such as "6D H17 DAS LS".',
        ),
    ] = None
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="RULE=VALUE",
            help="Change a rule, such as decks=2. Repeat it for more.",
        ),
    ] = None

    @property
    def rules(self) -> v1.Rules:
        changes: dict[str, Any] = pairs(self.changes, "--set", "decks=2")
        named = {name.lower().replace("-", "_"): value for name, value in changes.items()}
        if "preset" in named:
            raise bad_flag("Choose the preset with --rules.")
        return croupier.rules(self.preset or "simple", **named)


def with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each argument that is a dataclass, such as `House`, into a flag for each field."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in parameters if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flags = [one for one in parameters if one.name not in groups]
    flags += [field for group in fields.values() for field in group.values()]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        command(**given)

    vars(run)["__signature__"] = inspect.Signature(flags)
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return run


def pairs(settings: list[str] | None, flag: str, example: str) -> dict[str, str]:
    split = [setting.rpartition("=") for setting in settings or ()]
    if not all(name for name, _, _ in split):
        raise bad_flag(f"Write {flag} like {example}.")
    return {name.strip(): value.strip() for name, _, value in split}


def numbers(text: str, flag: str) -> list[int]:
    try:
        return [int(piece) for piece in re.findall(r"[^\s,;]+", text)]
    except ValueError:
        raise bad_flag(f"Write {flag} as whole numbers, split by commas or spaces.") from None


def counting_system(text: str | None) -> str | list[float]:
    name = text or "hi_lo"
    if not re.search("[0-9]", name):
        return name
    try:
        return [float(piece) for piece in re.findall(r"[^\s,;]+", name)]
    except ValueError:
        raise bad_flag("Write --system as a name, or as ten tags such as -1 or 0.5.") from None


def bad_flag(message: str) -> croupier.CroupierError:
    return croupier.InvalidArgumentError(message, "INVALID_REQUEST")
