"""Where a file keeps its plays: in grids under a row of up cards, or one to a row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.errors import quote
from croupier_server.domain.strategy.chart import UP_CARDS, HandKind, Row
from croupier_server.files.chart_headings import Heading, check_heading, heading_of
from croupier_server.files.chart_labels import (
    card_label,
    card_points,
    hand_rows,
    is_no_hands_total,
    kind_of_letter,
    looks_like_date,
    row_label,
    section_kind,
    surrendered_hand,
    up_card,
    with_label_joined,
)
from croupier_server.files.play_codes import Codes, yes_or_no
from croupier_server.files.sheet import Line, chart_refusal

_LEAST_PLAYS = 3
"""A line with this many codes is a row of plays, whatever its label."""
_LONGEST_CODE = 3
_MOST_WORDS_IN_A_PLAY = 6


class Entry(NamedTuple):
    """What the file says to do with some hands against one up card."""

    rows: list[Row]
    up: int
    code: str
    place: str
    only_surrender: bool
    """Whether it only says if they surrender, and leaves their other play to another row."""

    @property
    def described(self) -> str:
        return f"{self.place} ({row_label(self.rows[0])} against {card_label(self.up)})"


class _Body(NamedTuple):
    """A line under a heading, with what the lines above it have said of it."""

    line: Line
    heading: Heading
    section: HandKind | None
    among_surrenders: bool

    @property
    def codes(self) -> list[str]:
        return [self.line.cells.get(column, "") for column in self.heading.play_columns]


def entries(lines: Sequence[Line], codes: Codes) -> Iterator[Entry]:
    bodies = list(_bodies(lines, codes))
    by_total = any(map(_is_pair_by_total, bodies))
    for body in bodies:
        yield from _line_entries(body, codes, by_total)


def _bodies(lines: Sequence[Line], codes: Codes) -> Iterator[_Body]:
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
            if kind := _section(line, heading):
                section, comment_kind, surrenders = kind, None, False
            surrenders = surrenders or _names_surrender(line, heading)
        if heading and not found:
            kind = _flagged_kind(line, heading) or comment_kind or section or sheet_kind
            yield _Body(line, heading, kind, surrenders)


def _check_has_no_plays(line: Line, codes: Codes) -> None:
    plays = sum(map(codes.knows, line.cells.values()))
    least = _LEAST_PLAYS if hand_rows(line.first) else len(UP_CARDS)
    if plays >= least and not _is_legend(line, codes):
        raise chart_refusal(
            f"The plays in {line.name} come before any headings; move them below the up cards."
        )


def _beside_plays(line: Line, heading: Heading | None) -> Iterator[tuple[int, str]]:
    for column, cell in line.cells.items():
        if heading is None or heading.is_label(column) or len(line.cells) == 1:
            yield column, cell


def _section(line: Line, heading: Heading | None) -> HandKind | None:
    """A kind of hand named anywhere beside the plays holds until the next is named."""
    for column, cell in _beside_plays(line, heading):
        if heading and column == heading.named.get("kind") and (kind := kind_of_letter(cell)):
            return kind
        before = line.cells.get(column - 1, "").casefold()
        in_legend = cell.casefold() == "split" and before in ("p", "sp")
        is_heading = heading and not heading.up_cards and line is heading.line
        if (kind := section_kind(cell)) and not in_legend and not is_heading:
            return kind
    return None


def _names_surrender(line: Line, heading: Heading | None) -> bool:
    return any(surrendered_hand(cell) == "" for _, cell in _beside_plays(line, heading))


def _flagged_kind(line: Line, heading: Heading) -> HandKind | None:
    """The kind of hand by true-or-false columns, such as `soft` or `usable_ace`."""
    pair, soft, hard = (yes_or_no(heading.cell(line, role)) for role in ("pair", "soft", "hard"))
    if pair:
        return HandKind.PAIR
    if "kind" in heading.named or (soft is None and hard is None):
        return None
    return HandKind.SOFT if soft or hard is False else HandKind.HARD


def _label(body: _Body) -> tuple[int, str]:
    """The column so named, or else the nearest to the left of the plays that is no title."""
    line, heading = body.line, body.heading
    if card_points(card := heading.cell(line, "pair card")) and (
        body.section is HandKind.PAIR or not hand_rows(heading.cell(line, "hand"), body.section)
    ):
        return heading.named["pair card"], f"{card},{card}"
    if "hand" in heading.named and not section_kind(heading.cell(line, "hand")):
        return heading.named["hand"], heading.cell(line, "hand")
    first = min(heading.play_columns)
    labels = [
        column
        for column, cell in line.cells.items()
        if column < first and column != heading.named.get("kind") and not section_kind(cell)
    ]
    at = max(labels, default=max(first - 1, 0))
    return at, line.cells.get(at, "")


def _is_pair_by_total(body: _Body) -> bool:
    """Only a number above 11 shows that a file's `Pair 8` is two fours."""
    _, label = _label(body)
    if body.among_surrenders or hand_rows(label, body.section):
        return False
    return bool(hand_rows(label, body.section, pairs_by_total=True))


def _line_entries(body: _Body, codes: Codes, pairs_by_total: bool) -> Iterator[Entry]:
    line, heading = body.line, body.heading
    at, label = _label(body)
    if label.casefold().startswith("split") and line.words == label.split() and hand_rows(label):
        return  # advice, such as `Split 8s`, with no plays beside it
    if hand := surrendered_hand(label):
        only_surrender, rows = True, hand_rows(hand)
    elif body.among_surrenders and all(_is_about_surrender(code, codes) for code in body.codes):
        only_surrender, rows = True, hand_rows(label)
    else:
        only_surrender, rows = False, hand_rows(label, body.section, pairs_by_total)
    if not rows:
        if _holds_plays(body, label, codes) and not _changes_nothing(body, label, codes):
            raise chart_refusal(_not_a_hand(label, line.place(at), body.section))
        return

    beyond = max(heading.play_columns) + 1
    if beyond not in heading.line.cells and codes.play(line.cells.get(beyond, "")):
        raise chart_refusal(
            f"The play at {line.place(beyond)} is under no heading; line the row up with the rest."
        )
    up_cards = heading.up_cards or {heading.named["play"]: _up_card(line, heading.named["up"])}
    for column, up in up_cards.items():
        entry = Entry(rows, up, line.cells.get(column, ""), line.place(column), only_surrender)
        if only_surrender and not entry.code.strip("-"):
            continue
        if not entry.code:
            raise chart_refusal(f"The cell at {entry.described} is empty; fill in its play.")
        yield entry


def _is_about_surrender(code: str, codes: Codes) -> bool:
    return not code.strip("-") or codes.answer(code) is not None or codes.surrenders(code)


def _holds_plays(body: _Body, label: str, codes: Codes) -> bool:
    """Whether a line that names no hand is more than a title, a note or a legend."""
    known = sum(map(codes.knows, body.codes))
    if not body.heading.up_cards:
        has_up_card = up_card(body.heading.cell(body.line, "up"))
        return bool(known or (body.codes[0] and has_up_card)) or names_a_play(body.line, codes)
    is_setting = known == 1 and codes.answer(body.codes[0]) is not None  # as in `Pays 3:2,Yes`
    if known and not is_setting and any(map(str.isdecimal, label)):
        return True
    # A row that was typed with another separator is all in one cell.
    if max(Counter(filter(codes.knows, body.line.words)).values(), default=0) >= _LEAST_PLAYS:
        return True
    if _is_legend(body.line, codes):
        return False
    # Codes that aren't known yet give themselves away by being short, or by coming again.
    likely = sum(
        times
        for code, times in Counter(body.codes).items()
        if codes.knows(code)
        or (code.isalpha() and len(code) <= _LONGEST_CODE)
        or (label and code.isalnum() and times >= _LEAST_PLAYS)
    )
    filled = [code for code in body.codes if code]
    reads_as_words = len(set(filled)) == len(filled) or likely <= len(filled) / 2
    is_prose = reads_as_words and known < _LEAST_PLAYS
    stands_apart = bool(label and known and not any(body.codes[:_LEAST_PLAYS]))
    return stands_apart or (likely >= _LEAST_PLAYS and not is_prose)


def names_a_play(line: Line, codes: Codes) -> bool:
    """Whether it reads like `16;10;stand`, in a file that has another separator."""
    words = line.words
    if not 2 < len(words) <= _MOST_WORDS_IN_A_PLAY:
        return False
    starts_with_hand = hand_rows(words[0]) or hand_rows(" ".join(words[:2]))
    return bool(starts_with_hand) and any(map(codes.play, words[1:]))


def _is_legend(line: Line, codes: Codes) -> bool:
    """It has a code and then the same play in words, and unlike a row of plays, no repeats."""
    words = [cell for cell in line.cells.values() if cell not in ("=", "-", ":")]
    explains = any(
        len(code) < len(meaning) and codes.play(code) and codes.play(code) == codes.play(meaning)
        for code, meaning in pairwise(words)
    )
    return explains and max(Counter(filter(codes.knows, words)).values()) < _LEAST_PLAYS


def _changes_nothing(body: _Body, label: str, codes: Codes) -> bool:
    """A row for a total that no hand has, or one that declines insurance as every chart does."""
    if label.casefold() == "insurance":
        return all(codes.answer(code) is False for code in body.codes if code)
    splits = any(Action.SPLIT in (codes.play(code) or ()) for code in body.codes)
    return is_no_hands_total(label, body.section) and not splits


def _up_card(line: Line, column: int) -> int:
    label = line.cells.get(column, "")
    if points := up_card(label):
        return points
    raise chart_refusal(
        f"{quote(label)} at {line.place(column)} is not an up card; write 2 to 10 or A."
    )


def _not_a_hand(label: str, place: str, section: HandKind | None) -> str:
    way_out = "write it like 'Hard 16', 'Hard 5-8', 'Soft 18' or 'Pair 8'."
    if not label:
        return f"The hand is missing at {place}; {way_out}"
    if looks_like_date(label):
        return (
            f"{quote(label)} at {place} looks like a hand that a spreadsheet turned into a date "
            f"or time; {way_out}"
        )
    return f"{quote(label)} at {place} is not a {section or 'known'} hand; {way_out}"
