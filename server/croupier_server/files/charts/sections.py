"""Following a chart down the file: which heading and which section each line is under."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from croupier_server.domain.strategy.chart import UP_CARDS, HandKind
from croupier_server.files.charts.layouts import check_heading, heading_of
from croupier_server.files.headings import Heading
from croupier_server.files.kinds import flagged_kind, label_cells, named_kind, section_kind
from croupier_server.files.labels import hand_rows, surrendered_hand, with_label_joined
from croupier_server.files.lines import Line, chart_refusal
from croupier_server.files.play_codes import Codes

LEAST_PLAYS = 3
"""A line with this many codes is a row of plays, whatever its label."""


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


def body_lines(lines: Sequence[Line], codes: Codes) -> Iterator[BodyLine]:
    """Every line that is under a heading and is not a comment."""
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
            at = heading.named.get("hand", min(heading.play_columns) - 1)
            line = with_label_joined(line, at, max(heading.line.cells))
        else:
            _check_has_no_plays(line, codes)
            section = None

        if heading or len(line.cells) <= 2:
            if kind := named_kind(line, heading):
                section, comment_kind, surrenders = kind, None, False
            if "" in map(surrendered_hand, label_cells(line, heading).values()):
                surrenders = True  # the word alone is the title of a section
        if heading and not found:
            kind = flagged_kind(line, heading) or comment_kind or section or sheet_kind
            yield BodyLine(line, heading, kind, surrenders)


def is_legend(line: Line, codes: Codes) -> bool:
    """A legend gives a code and then its play in words. Unlike a row of plays, it repeats none."""
    words = [cell for cell in line.cells.values() if cell not in ("=", "-", ":")]
    explains = any(
        len(code) < len(meaning) and codes.play(code) and codes.play(code) == codes.play(meaning)
        for code, meaning in pairwise(words)
    )
    return explains and max(Counter(filter(codes.knows, words)).values()) < LEAST_PLAYS


def _check_has_no_plays(line: Line, codes: Codes) -> None:
    plays = sum(map(codes.knows, line.cells.values()))
    least = LEAST_PLAYS if hand_rows(line.first) else len(UP_CARDS)
    if plays >= least and not is_legend(line, codes):
        raise chart_refusal(
            f"The plays in {line.name} come before any headings; move them below the up cards."
        )
