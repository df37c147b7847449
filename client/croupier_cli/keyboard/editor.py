"""Asking at a terminal, with line editing, history, and a question that can count down."""

import asyncio
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.document import Document
from prompt_toolkit.input.typeahead import clear_typeahead

_REDRAW_SECONDS = 0.25


class _Interrupted(Exception):
    pass


class Editor:
    """A `Keyboard` for a capable terminal. It checks for an interruption every `poll_seconds`."""

    def __init__(self, poll_seconds: float) -> None:
        self._poll_seconds = poll_seconds
        # prompt_toolkit stalls if a terminal won't report its cursor, which only menus need.
        os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
        self._session: PromptSession[str] = PromptSession(
            refresh_interval=_REDRAW_SECONDS, enable_suspend=True
        )
        self._unfinished = Document()

    def discard_typing(self) -> None:
        keys = self._session.input
        while keys.read_keys():
            pass
        keys.flush_keys()
        clear_typeahead(keys)
        self._unfinished = Document()

    def read(self, question: Callable[[], str], interrupted: Callable[[], bool]) -> str | None:
        app = self._session.app

        async def exit_when_interrupted() -> None:
            while not (signals or interrupted()):
                await asyncio.sleep(self._poll_seconds)
            if not app.is_done:
                app.erase_when_done = not signals
                self._unfinished = self._session.default_buffer.document
                app.exit(exception=_Interrupted)

        def begin() -> None:
            app.erase_when_done = False
            app.create_background_task(exit_when_interrupted())

        try:
            with _deferring_signals() as signals:
                return self._session.prompt(
                    lambda: [("bold", question()), ("", " ")],
                    default=self._unfinished,
                    pre_run=begin,
                    handle_sigint=False,
                    set_exception_handler=False,
                ).strip()
        except _Interrupted:
            return None


@contextmanager
def _deferring_signals() -> Iterator[list[int]]:
    """Yield a list of the signals that arrive, and run their handlers when the block ends.

    A handler that raised inside the editor's event loop would break whichever task was running,
    and asyncio would print its traceback.
    """
    arrived: list[int] = []
    handlers = {
        number: handler
        for number in signal.valid_signals()
        if callable(handler := signal.getsignal(number))
    }
    try:
        for number in handlers:
            signal.signal(number, lambda caught, _: arrived.append(caught))
        yield arrived
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in arrived:
            signal.raise_signal(caught)
