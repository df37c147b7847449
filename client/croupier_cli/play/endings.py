"""Ctrl-C, a closed terminal and SIGTERM all end a game in the same way."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_UNATTENDED = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def interrupt_on_signals() -> None:
    """The first signal raises KeyboardInterrupt. After that, only Ctrl-C does."""

    def interrupt(*_: object) -> None:
        _let_leaving_finish()
        raise KeyboardInterrupt

    for ending in (signal.SIGINT, *_UNATTENDED):
        signal.signal(ending, interrupt)


@contextmanager
def then_undisturbed() -> Iterator[None]:
    """A closing terminal ends the input and sends SIGHUP, often twice, in any order. Whichever
    comes first ends the block, and the rest must not cut short the leaving that follows."""
    try:
        yield
    finally:
        _let_leaving_finish()


def _let_leaving_finish() -> None:
    for ending in _UNATTENDED:
        signal.signal(ending, lambda *_: None)
