"""Where a file keeps its plays: in grids under a row of up cards, or one to a row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from croupier_server.domain.errors import quote
from croupier_server.domain.limits import check_limit
from croupier_server.domain.strategy.chart import UP_CARDS, Kind, Row
from croupier_server.domain.strategy.chart_labels import (
    card_label,
    card_points,
    hand_rows,
    kind_of_letter,
    looks_like_date,
    row_label,
    section_kind,
    up_card,
)
from croupier_server.domain.strategy.play_codes import Codes
from croupier_server.domain.strategy.sheet import Line, chart_refusal

MAX_UP_CARD_COLUMNS = 26

_LEAST_UP_CARDS = 6
"""A line with this many different up cards is a grid's heading, even if some are missing."""
_LEAST_PLAYS = 3
"""A line with no hand and fewer plays than this is a note or a legend."""

_NOT_LETTERS = re.compile("[^a-z]")
_COLUMN_NAMES = {
    "hand": re.compile("(?=.)(?:players?|your|my)?(?:hands?)?(?:totals?|value|cards|sum)?"),
    "kind": re.compile("(?:hand)?(?:kind|type|category|section)"),
    "up": re.compile("(?:dealers?(?:up)?|up)(?:card|shows|showing)?(?:value)?"),
    "play": re.compile("(?:best|correct|recommended)?(?:action|play|move|decision|code|strategy)"),
}


class Entry(NamedTuple):
    """What the file says to do with some hands against one up card."""

    rows: list[Row]
    up: int
    code: str
    place: str

    @property
    def described(self) -> str:
        return f"{self.place} ({row_label(self.rows[0])} against {card_label(self.up)})"


@dataclass(frozen=True, slots=True)
class Heading:
    line: Line
    up_cards: dict[int, int]
    """By column. Empty where there is one play to a row."""
    named: dict[str, int]
    """The columns that hold the hand, its kind, the up card and the play, where named."""

    @property
    def play_columns(self) -> list[int]:
        return list(self.up_cards) or [self.named["play"]]

    def is_label(self, column: int) -> bool:
        return column not in self.up_cards and column != self.named.get("play")


def heading_of(line: Line) -> Heading | None:
    if len(line.cells) < 3:
        return None
    named: dict[str, int] = {}
    up_cards: dict[int, int] = {}
    for column, cell in line.cells.items():
        if points := up_card(cell):
            up_cards[column] = points
        elif len(cell) > 1:
            name = _NOT_LETTERS.sub("", cell.casefold())
            for role, pattern in _COLUMN_NAMES.items():
                if pattern.fullmatch(name):
                    named.setdefault(role, column)
    if len(set(up_cards.values())) < _LEAST_UP_CARDS:
        return Heading(line, {}, named) if {"hand", "up", "play"} <= named.keys() else None
    if 0 in up_cards and "hand" not in named:
        # The corner cell was left out, so each heading belongs one column further right.
        return heading_of(Line(line.number, {at + 1: cell for at, cell in line.cells.items()}))
    return Heading(line, up_cards, {role: named[role] for role in named.keys() & {"hand", "kind"}})


def entries(lines: Sequence[Line], codes: Codes) -> Iterator[Entry]:
    heading, section = None, None
    for line in lines:
        if next(iter(line.cells.values())).startswith("#") and not heading_of(line):
            continue
        if found := heading_of(line):
            heading = _checked(found)
            section = _section(line, heading) or section
        elif heading is None:
            section = _section(line, None) if len(line.cells) <= 2 else None
        else:
            line = _with_label_joined(line, heading)
            section = _section(line, heading) or section
            yield from _line_entries(line, heading, section, codes)


def _checked(heading: Heading) -> Heading:
    if not heading.up_cards:
        return heading
    check_limit("up card columns in a chart", len(heading.up_cards), MAX_UP_CARD_COLUMNS)
    for column, cell in heading.line.cells.items():
        if cell.isdecimal() and column not in heading.up_cards:
            raise chart_refusal(
                f"The heading {quote(cell)} at {heading.line.place(column)} is not an up card; "
                "put the dealer's 2 to 10 and A across the top, and the hands down the side."
            )
    for up in UP_CARDS:
        if up not in heading.up_cards.values():
            raise chart_refusal(
                f"The headings in row {heading.line.number} have no column for the up card "
                f"{card_label(up)}; add it."
            )
    return heading


def _section(line: Line, heading: Heading | None) -> Kind | None:
    """A kind of hand named anywhere beside the plays holds until the next is named."""
    for column, cell in line.cells.items():
        if heading and column == heading.named.get("kind") and (kind := kind_of_letter(cell)):
            return kind
        beside = heading is None or heading.is_label(column) or len(line.cells) == 1
        if beside and (kind := section_kind(cell)) and not _is_legend(line, column):
            return kind
    return None


def _is_legend(line: Line, column: int) -> bool:
    before = line.cells.get(column - 1, "")
    return line.cells[column].casefold() == "split" and before.casefold() in ("p", "sp")


def _with_label_joined(line: Line, heading: Heading) -> Line:
    """Mend a label such as `A,7` that was typed without quotes and so fell into two cells."""
    at = heading.named.get("hand", min(heading.play_columns) - 1)
    halves = [line.cells.get(column, "") for column in (at, at + 1)]
    if max(line.cells) <= max(heading.line.cells) or not all(map(card_points, halves)):
        return line
    cells = {column - (column > at): cell for column, cell in line.cells.items()}
    return Line(line.number, cells | {at: ",".join(halves)})


def _line_entries(
    line: Line, heading: Heading, section: Kind | None, codes: Codes
) -> Iterator[Entry]:
    at = _hand_column(line, heading)
    label = line.cells.get(at, "")
    rows = hand_rows(label, section)
    if not rows:
        plays = sum(bool(codes.play(line.cells.get(column, ""))) for column in heading.play_columns)
        if plays >= _LEAST_PLAYS or (plays and not heading.up_cards):
            raise chart_refusal(_not_a_hand(label, line.place(at), section))
        return

    beyond = max(heading.play_columns) + 1
    if beyond not in heading.line.cells and codes.play(line.cells.get(beyond, "")):
        raise chart_refusal(
            f"The play at {line.place(beyond)} is under no heading; line the row up with the rest."
        )
    up_cards = heading.up_cards or {heading.named["play"]: _up_card(line, heading.named["up"])}
    for column, up in up_cards.items():
        entry = Entry(rows, up, line.cells.get(column, ""), line.place(column))
        if not entry.code:
            raise chart_refusal(f"The cell at {entry.described} is empty; fill in its play.")
        yield entry


def _hand_column(line: Line, heading: Heading) -> int:
    """The column so named, or else the nearest to the left of the plays that holds no kind."""
    if "hand" in heading.named and not section_kind(line.cells.get(heading.named["hand"], "")):
        return heading.named["hand"]
    first = min(heading.play_columns)
    labels = [
        column
        for column, cell in line.cells.items()
        if column < first and column != heading.named.get("kind") and not section_kind(cell)
    ]
    return max(labels, default=max(first - 1, 0))


def _up_card(line: Line, column: int) -> int:
    label = line.cells.get(column, "")
    if points := up_card(label):
        return points
    raise chart_refusal(
        f"{quote(label)} at {line.place(column)} is not an up card; write 2 to 10 or A."
    )


def _not_a_hand(label: str, place: str, section: Kind | None) -> str:
    way_out = "write it like 'Hard 16', 'Hard 5-8', 'Soft 18' or 'Pair 8'."
    if not label:
        return f"The hand is missing at {place}; {way_out}"
    if looks_like_date(label):
        return (
            f"{quote(label)} at {place} looks like a hand that a spreadsheet turned into a date "
            f"or time; {way_out}"
        )
    return f"{quote(label)} at {place} is not a {section or 'known'} hand; {way_out}"
