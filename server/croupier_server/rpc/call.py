"""What a servicer has to work with."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from croupier_server.analysis.analyst import Analyst
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store.interface import Store
from croupier_server.store.owners import Owner

Observer = Callable[[str, str, Refusal | None, float], None]
"""Hears of each finished call or command: its method, its owner, any refusal, and its seconds."""


class Slots:
    """Bounds how many of something run at once on this server, in all and for each owner."""

    def __init__(self, what: str, limit: int) -> None:
        self.what = what
        self._limit = limit
        self._taken: Counter[str] = Counter()

    def taken(self) -> int:
        return self._taken.total()

    @contextmanager
    def take(self, owner: str, quota: int | None) -> Iterator[None]:
        if quota is not None and self._taken[owner] >= quota:
            raise Refusal(
                Reason.QUOTA_EXCEEDED,
                f"Your quota of {self.what} at once is {quota:,}; end one, or wait for it.",
            )
        if self.taken() >= self._limit:
            raise Refusal(
                Reason.SERVER_BUSY,
                f"The server's limit on {self.what} at once is {self._limit:,}; try again later.",
            )
        self._taken[owner] += 1
        try:
            yield
        finally:
            self._taken[owner] -= 1


@dataclass(frozen=True, slots=True)
class Backend:
    store: Store
    analyst: Analyst
    streams: Slots
    analyses: Slots
    observe: Observer


@dataclass(slots=True)
class Call:
    backend: Backend
    owner: Owner

    def stream_slot(self) -> AbstractContextManager[None]:
        quotas = self.owner.quotas
        return self.backend.streams.take(self.owner.name, quotas.streams if quotas else None)

    def analysis_slot(self) -> AbstractContextManager[None]:
        quotas = self.owner.quotas
        return self.backend.analyses.take(self.owner.name, quotas.analyses if quotas else None)
