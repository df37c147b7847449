"""The SDK's public signatures and the commands' flags, one promise to a line.

Run as a module, it adds new promises to surface.txt. It never takes one away.
"""

import dataclasses
import inspect
from pathlib import Path

import typer

import croupier
from croupier_cli.app import app as terminal
from croupier_server.command.app import app as server

PROMISES = Path(__file__).with_name("surface.txt")


def released():
    return set(PROMISES.read_text(encoding="utf-8").splitlines())


def current():
    lines = [*_command("croupier", terminal), *_command("croupier-server", server)]
    for module in (croupier, croupier.aio, croupier.fairness, croupier.steps):
        for name in module.__all__:
            lines += _member(f"{module.__name__}.{name}", getattr(module, name))
    with croupier.Client("127.0.0.1:0") as client:  # it connects only when called
        handles = [client, client.deck(""), client.hand(""), client.table(""), client.game("")]
        for made in [*handles, client.table("").seat(""), client.stubs, croupier.CroupierError("")]:
            public = [name for name in vars(made) if not name.startswith("_")]
            lines += [f"croupier.{type(made).__name__} has {name}" for name in public]
    # A keyword that was promised without its default may since have been written out with one.
    keywords = {line.partition("=")[0] for line in lines if " at " not in line}
    return set(lines) | (keywords & released())


def _member(path, member):
    if inspect.isfunction(member):
        yield from _function(path, member)
    elif not inspect.isclass(member):
        yield path + (f" = {member}" if path.endswith("ADDRESS") else "")
    elif issubclass(member, Warning):
        yield path
    elif issubclass(member, Exception):
        bases = [base.__name__ for base in member.__mro__[1:-3]]
        yield f"{path}({', '.join(bases)}) code {member.code.name}"
    elif dataclasses.is_dataclass(member) or issubclass(member, tuple | dict):
        yield from (f"{path} has {field}" for field in member.__annotations__)
    else:
        for name, method in inspect.getmembers(member, inspect.isfunction):
            made_by_users = name == "__init__" and member.__name__ == "Client"
            if made_by_users or name.endswith(("enter__", "exit__")) or not name.startswith("_"):
                yield from _function(f"{path}.{name}", method)


def _function(path, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    awaited = "async " * inspect.iscoroutinefunction(function)
    yield f"{path} {awaited}requires ({', '.join(required)})"
    for place, parameter in enumerate(parameters, 1):
        if parameter.kind is parameter.VAR_KEYWORD:
            (keywords,) = parameter.annotation.__args__
            yield from (f"{path} takes {name}" for name in keywords.__annotations__)
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
            position = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {place}"
            yield f"{path} takes {parameter.name}{default}{position}"


def _command(path, command):
    if isinstance(command, typer.Typer):
        command = typer.main.get_command(command)
    yield f"{path} requires ({', '.join(p.name for p in command.params if p.required)})"
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    yield from (f"{path} takes {p.name} at {place}" for place, p in enumerate(arguments, 1))
    for option in (p for p in command.params if p not in arguments):
        value = "" if option.is_flag else " VALUE..." if option.multiple else " VALUE"
        default = f" default {option.default}" if option.default else ""
        variable = f" or ${option.envvar}" if option.envvar else ""
        yield from (f"{path} takes {flag}{value}{default}{variable}" for flag in option.opts)
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", subcommand)


if __name__ == "__main__":
    PROMISES.touch()
    PROMISES.write_text("".join(f"{line}\n" for line in sorted(released() | current())), "utf-8")
