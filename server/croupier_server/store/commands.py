"""A change as data: what it needs is known before it runs, so a batch can read it all at once."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from croupier_server.store.owners import Owner
from croupier_server.store.requests import Request
from croupier_server.store.things import Kind
from croupier_server.store.transaction import Transaction


class Creation(NamedTuple):
    kind: Kind[Any]
    key: str


@dataclass(slots=True)
class Command:
    owner: Owner
    names: Collection[str]
    """The ids of the things that it may load."""
    decide: Callable[[Transaction], bytes]
    """Gives the reply. It may be run again, so it must have no effect outside its transaction."""
    request: Request | None = None
    creates: Creation | None = None
    holders_of: str = ""
    """A deck among `names`: the command may also load every hand that holds one of its cards."""
    size: int = 0
    """Roughly how many bytes it keeps in memory while it waits."""

    def creation_locks(self) -> list[str]:
        """A new thing has no row to lock, so these names keep its rivals out instead."""
        if not self.creates:
            return []
        owner, (kind, key) = self.owner, self.creates
        locks = [f"request {self.request.scope.hex()}"] if self.request else []
        if key:
            locks.append(f"key {owner.name}\n{kind.name}\n{key}")
        if owner.quotas:
            locks.append(f"quota {owner.name}")
        return locks
