"""Reading a thing's numbered events. A row holds the events of one change."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.journal import Event
from croupier_server.store.reading import Reader
from croupier_server.store.things import Kind


class LoggedEvent(NamedTuple):
    number: int
    time: int
    event: Event


class EventPage(NamedTuple):
    events: list[LoggedEvent]
    more: bool
    deleted: bool
    version: int
    """The thing's, when the page was read."""


def numbered(events: Sequence[Event], last_number: int, time: int) -> list[LoggedEvent]:
    first = last_number - len(events) + 1
    return [LoggedEvent(number, time, event) for number, event in enumerate(events, first)]


def decode_row(
    kind: Kind[Any], thing_id: str, last_number: int, time: int, record: bytes
) -> list[LoggedEvent]:
    events = kind.events.decode(record, f"event {last_number} of {kind.name} {thing_id}")
    return numbered(events, last_number, time)


async def read_events(
    reader: Reader, kind: Kind[Any], thing_id: str, after: int, size: int
) -> EventPage:
    """A deleted thing's events stay readable until upkeep removes it."""
    kind.check_id(thing_id)
    found = await reader.query(
        "SELECT owner, kind, deleted, version, "
        "(SELECT max(last_number) FROM events WHERE table_id = ?) FROM things WHERE id = ?",
        *(thing_id, thing_id),
    )
    if not found or found[0][:2] != (reader.owner, kind.name) or found[0][-1] is None:
        raise kind.not_found("id", thing_id)
    deleted, version, latest = found[0][2:]
    if not 0 <= after <= latest:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"Set after to between 0 and {latest}, the {kind.name}'s latest event, not {after}.",
        )
    end = min(after + size, latest)
    events = await _between(reader, kind, thing_id, after, end) if end > after else []
    return EventPage(events, end < latest, deleted is not None, version)


async def _between(
    reader: Reader, kind: Kind[Any], thing_id: str, after: int, end: int
) -> list[LoggedEvent]:
    # The page may end inside the first row at or past `end`.
    rows = await reader.query(
        "SELECT last_number, time, record FROM events WHERE table_id = ? AND last_number > ? "
        "AND last_number <= (SELECT min(last_number) FROM events "
        "WHERE table_id = ? AND last_number >= ?) ORDER BY last_number",
        *(thing_id, after, thing_id, end),
    )
    return [
        logged
        for row in rows
        for logged in decode_row(kind, thing_id, *row)
        if after < logged.number <= end
    ]
