"""What clients and handles have in common."""

from croupier.aio._runner import Runner


class Caller:
    _runner: Runner


class Handle(Caller):
    """A reference to something on the server. It holds only an id, so making one costs no call."""

    def __init__(self, runner: Runner, thing_id: str) -> None:
        self._runner = runner
        self.id = thing_id

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"
