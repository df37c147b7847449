"""Following a table down its file: which heading and which section each line is under."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from croupier_server.domain.errors import Refusal
from croupier_server.domain.strategy.chart import HandKind
from croupier_server.files.headings import Heading
from croupier_server.files.kinds import flagged_kind, label_cells, named_kind, section_kind
from croupier_server.files.labels import hand_rows, surrendered_hand, with_label_joined
from croupier_server.files.lines import Line

_LEAST_COLUMNS = 3
_LINES_TO_EXPLAIN = 5
"""A refusal looks for a faulty row of headings among this many rows."""


class BodyLine(NamedTuple):
    """A line under a heading, with the section that it is in."""

    line: Line
    heading: Heading
    section: HandKind | None
    """The kind of hand that a bare number means on this line."""
    in_surrender_section: bool

    @property
    def codes(self) -> list[str]:
        return [self.line.cells.get(column, "") for column in self.heading.play_columns]


def headed_reading(
    readings: Iterable[list[Line]],
    heading_of: Callable[[Line], Heading | None],
    refusal: Callable[[Sequence[Line]], Refusal],
) -> list[Line]:
    """The first reading of a file that has a heading. `refusal` explains a file that has none."""
    in_columns: dict[tuple[str, int], Line] = {}  # each row that an earlier separator has split
    for lines in readings:
        for heading in filter(None, map(heading_of, lines)):
            line = heading.line
            # Split at its spaces, `Your hand total,Up card,...` has headings that nobody wrote.
            is_partial = not heading.up_cards and len(heading.named) < len(line.cells)
            if not (is_partial and (line.sheet, line.number) in in_columns):
                return lines
        for line in lines:
            if len(line.cells) >= _LEAST_COLUMNS:
                in_columns.setdefault((line.sheet, line.number), line)
    raise refusal([in_columns[place] for place in sorted(in_columns)[:_LINES_TO_EXPLAIN]])


def body_lines(
    lines: Sequence[Line],
    heading_of: Callable[[Line], Heading | None],
    check_heading: Callable[[Heading], None],
    check_has_no_plays: Callable[[Line], None],
) -> Iterator[BodyLine]:
    """Every line that is under a heading and is not a comment. The checks see the other lines."""
    heading, section, sheet_kind, comment_kind, surrenders = None, None, None, None, False
    for line in lines:
        if line.is_sheet_title:
            heading, section, comment_kind, surrenders = None, None, None, False
            sheet_kind = section_kind(line.first)
        found = heading_of(line)
        if line.is_comment and not found:
            # In Markdown this is a title, and it holds until the next.
            title = " ".join(line.cells.values()).strip("# ")
            comment_kind, surrenders = section_kind(title), surrendered_hand(title) == ""
            continue
        if found:
            check_heading(heading := found)
        elif heading:
            at = heading.named["hand"] if "hand" in heading.named else min(heading.up_cards) - 1
            line = with_label_joined(line, at, max(heading.line.cells))
        else:
            check_has_no_plays(line)
            section = None

        if heading or len(line.cells) <= 2:
            if kind := named_kind(line, heading):
                section, comment_kind, surrenders = kind, None, False
            if "" in map(surrendered_hand, label_cells(line, heading).values()):
                surrenders = True  # the word alone is the title of a section
        if heading and not found:
            kind = flagged_kind(line, heading) or comment_kind or section or sheet_kind
            yield BodyLine(line, heading, kind, surrenders)


def has_pairs_by_total(labelled: Iterable[tuple[BodyLine, str]]) -> bool:
    """Whether a label, like `Pair 16`, shows that the file names all pairs by their totals."""
    return any(
        hand_rows(label, body.section, pairs_by_total=True)
        for body, label in labelled
        if not (body.in_surrender_section or hand_rows(label, body.section))
    )
