"""What tables and games have in common: each change to one is told by numbered events."""

from collections.abc import Callable
from typing import Protocol

Entropy = Callable[[int], bytes]
"""A function that returns the given number of unpredictable bytes."""


class Event:
    """Something that happened. It is stored under its class's name and its fields' names."""


class Journaled(Protocol):
    """A table or a game."""

    last_event: int


class Change(Protocol):
    """One change in progress: a `Move` at a table, or a `GameChange`."""

    events: list[Event]
    keeps_version: bool
