"""Reading a thing's numbered events. A row holds the events of one change."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from croupier_server.domain.blackjack.events import RoundStarted
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.journal import Event
from croupier_server.store.reading import Reader
from croupier_server.store.things import Kind

_ROWS_IN_LOOK_BACK = 50


class LoggedEvent(NamedTuple):
    number: int
    time: int
    event: Event
    round: int = 0
    """A table's, just after the event."""


class EventPage(NamedTuple):
    events: list[LoggedEvent]
    more: bool
    deleted: bool
    version: int
    """The thing's, when the page was read."""


def numbered(
    events: Sequence[Event], last_number: int, time: int, last_round: int = 0
) -> list[LoggedEvent]:
    logged: list[LoggedEvent] = []
    for event in reversed(events):
        logged.append(LoggedEvent(last_number - len(logged), time, event, last_round))
        last_round -= isinstance(event, RoundStarted)
    return logged[::-1]


def decode_row(
    kind: Kind[Any], thing_id: str, last_number: int, time: int, record: bytes, last_round: int = 0
) -> list[LoggedEvent]:
    events = kind.events.decode(record, f"event {last_number} of {kind.name} {thing_id}")
    return numbered(events, last_number, time, last_round)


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
    if kind.page_bytes and end > after + 1:
        end = await _end_within(reader, thing_id, after, end, kind.page_bytes)
    events = await _between(reader, kind, thing_id, after, end) if end > after else []
    return EventPage(events, end < latest, deleted is not None, version)


async def _end_within(reader: Reader, thing_id: str, after: int, end: int, size: int) -> int:
    """Bring the end forward to the first row that takes the page past that many bytes."""
    [(passing,)] = await reader.query(
        "SELECT min(last_number) FROM (SELECT last_number, "
        "sum(length(record)) OVER (ORDER BY last_number) AS so_far FROM events "
        "WHERE table_id = ? AND last_number > ? AND last_number <= ?) AS sizes WHERE so_far > ?",
        *(thing_id, after, end, size),
    )
    return passing or end


async def _between(
    reader: Reader, kind: Kind[Any], thing_id: str, after: int, end: int
) -> list[LoggedEvent]:
    # The page may end inside the first row at or past `end`.
    rows = await reader.query(
        "SELECT last_number, time, record, round FROM events "
        "WHERE table_id = ? AND last_number > ? "
        "AND last_number <= (SELECT min(last_number) FROM events "
        "WHERE table_id = ? AND last_number >= ?) ORDER BY last_number",
        *(thing_id, after, thing_id, end),
    )
    events = [
        logged
        for last_number, time, record, last_round in rows
        for logged in decode_row(kind, thing_id, last_number, time, record, last_round or 0)
    ]
    if rows and rows[0][-1] is None:
        events = await _with_rounds(reader, kind, thing_id, events)
    return [logged for logged in events if after < logged.number <= end]


async def _with_rounds(
    reader: Reader, kind: Kind[Any], thing_id: str, events: list[LoggedEvent]
) -> list[LoggedEvent]:
    """Schema 1 stored no round beside a row, so it comes from the last round to have started."""
    current, counted = await _round_before(reader, kind, thing_id, events[0].number), []
    for logged in events:
        current = logged.event.round if isinstance(logged.event, RoundStarted) else current
        counted.append(logged._replace(round=current))
    return counted


async def _round_before(reader: Reader, kind: Kind[Any], thing_id: str, number: int) -> int:
    while rows := await reader.query(
        "SELECT last_number, time, record FROM events WHERE table_id = ? AND last_number < ? "
        "ORDER BY last_number DESC LIMIT ?",
        *(thing_id, number, _ROWS_IN_LOOK_BACK),
    ):
        for row in rows:
            for logged in reversed(decode_row(kind, thing_id, *row)):
                if isinstance(logged.event, RoundStarted):
                    return logged.event.round
        number = rows[-1][0]
        await asyncio.sleep(0)
    return 0
