"""What every kind of thing with a history has in common."""

from collections.abc import Callable

Entropy = Callable[[int], bytes]
"""Gives that many unpredictable bytes."""


class Event:
    """Something that happened. It is stored under its class's name and its fields' names."""
