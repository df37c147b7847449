"""One change to a table, with the time and the randomness that it needs."""

from dataclasses import dataclass, field

from croupier_server.domain.blackjack.table import Table
from croupier_server.domain.journal import Entropy, Event


@dataclass(slots=True)
class Move:
    table: Table
    now: int
    """Unix milliseconds."""
    entropy: Entropy
    events: list[Event] = field(default_factory=list)
    keeps_version: bool = False

    def record(self, event: Event) -> None:
        self.table.last_event += 1
        self.events.append(event)

    def new_token(self) -> str:
        """A turn token made from the next event's number, which makes it unique at this table."""
        return f"t{self.table.last_event + 1}"

    def start_timer(self, milliseconds: int | None) -> None:
        self.table.deadline = None if milliseconds is None else self.now + milliseconds
