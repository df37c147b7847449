"""Reading index plays as people save them, and writing them as CSV that reads back the same."""

import re
from collections.abc import Iterable, Iterator

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.totals import ACE
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import check_limit
from croupier_server.domain.strategy.chart import Chart, HandKind, Row
from croupier_server.domain.strategy.index_plays import (
    MAX_INDEX_PLAYS,
    IndexPlay,
    check_index_plays,
)
from croupier_server.files import labels
from croupier_server.files.headings import HAND_COLUMNS, Heading, named_columns
from croupier_server.files.labels import card_label, row_label
from croupier_server.files.lines import Line
from croupier_server.files.opening import possible_readings
from croupier_server.files.play_codes import Codes

_COLUMN_NAMES = {
    **HAND_COLUMNS,
    "index": "(?:hilo)?index(?:number)?|tc|(?:true|running)?count",
    "play": "(?:action|play)?(?:at(?:or)?)?above(?:index)?|action|play|move|deviation",
    "below": "(?:action|play)?below(?:index)?|otherwise|else",
}
_AGAINST = re.compile(r"(.+?) ?(?:vs?\.?|versus|against) ?(\w+)", re.IGNORECASE)
_INDEX = re.compile(
    r"(?:tc ?)?(>=|≥|<=|≤|<|>|) ?([+-]?\d{1,5})(?:[.,]00?)? ?([+-]?)", re.IGNORECASE
)
_INSURANCE_WORDS = {
    **dict.fromkeys(
        ("insure", "insurance", "take", "take insurance", "i", "y", "yes"), Action.INSURE
    ),
    **dict.fromkeys(("decline", "no insurance", "n", "no"), Action.DECLINE),
}
_PRECEDENCE = (Action.SURRENDER, Action.SPLIT, Action.DOUBLE, Action.STAND, Action.HIT)
"""As the count rises, most plays change from a later one of these actions to an earlier one."""


def write_indices(plays: Iterable[IndexPlay]) -> str:
    return "Hand,Up,Index,At or above,Below\n" + "".join(
        f"{row_label(play.row) if play.row else 'Insurance'},{card_label(play.up)},"
        f"{play.index},{play.at_or_above},{play.below}\n"
        for play in plays
    )


def read_indices(data: bytes, chart: Chart) -> tuple[IndexPlay, ...]:
    """Where the file gives only one action for a play, `chart` gives the other."""
    for lines in possible_readings(data):
        if any(map(_heading, lines)):
            break
    else:
        raise _refusal(
            "No row of headings was found; start the index plays with 'Hand,Up,Index,Play'."
        )
    plays: list[IndexPlay] = []
    heading = None
    for line in lines:
        if (found := _heading(line)) or line.is_sheet_title:
            heading = found
        elif heading and not line.is_comment:
            line = labels.with_label_joined(line, heading.named["hand"], max(heading.line.cells))
            plays += _line_plays(line, heading, chart)
            check_limit("index plays", len(plays), MAX_INDEX_PLAYS)
    check_index_plays(plays)
    return tuple(plays)


def _refusal(message: str) -> Refusal:
    return Refusal(Reason.INVALID_REQUEST, message)


def _heading(line: Line) -> Heading | None:
    columns = named_columns(line, _COLUMN_NAMES)
    return Heading(line, columns, {}) if {"hand", "index", "play"} <= columns.keys() else None


def _line_plays(line: Line, heading: Heading, chart: Chart) -> Iterator[IndexPlay]:
    """The plays on one line: one for each hand that its label covers."""
    columns = heading.named
    cells = {role: heading.cell(line, role) for role in _COLUMN_NAMES}

    def not_understood(role: str, way_out: str) -> Refusal:
        place = line.place(columns.get(role, columns["hand"]))
        fault = f"{quote(cells[role])} at {place} is not understood"
        return _refusal(f"{fault if cells[role] else f'Nothing is given at {place}'}; {way_out}.")

    if not cells["up"] and (against := _AGAINST.fullmatch(cells["hand"])):
        cells["hand"], cells["up"] = against.groups()
    insurance = cells["hand"].casefold() in ("insurance", "ins")
    rows = [None] if insurance else labels.hand_rows(cells["hand"], None)
    index = _INDEX.fullmatch(cells["index"])
    if not rows:
        if len(line.cells) <= 2 and not (index or labels.names_a_play(line, Codes({}))):
            return  # a title or a note
        raise not_understood("hand", "write the hand like 16, Soft 18, Pair 10 or Insurance")
    up = ACE if insurance else labels.up_card(cells["up"])
    if not up:
        raise not_understood("up", "give an up card, 2 to 10 or A")
    if not index:
        raise not_understood("index", "give the index as a whole number, like 3 or -1")
    play = _action(cells["play"] or ("insure" if insurance else ""), insurance)
    other = _action(cells["below"], insurance)
    if not play or (cells["below"] and not other):
        way_out = "write hit, stand, double, split, surrender, insure or decline"
        raise not_understood("below" if play else "play", way_out)

    sign, count = index[1] or index[3], int(index[2])
    downwards = sign in ("<", "<=", "≤", "-")
    if sign in (">", "<=", "≤", "-"):
        count += 1  # an index is the lowest count on the upper side
    for row in rows:
        rest = other or _otherwise(chart, row, up, play)
        if not (other or downwards) and _seems_reversed(play, rest, count):
            raise _refusal(
                f"It is unclear on which side of the index {quote(cells['play'])} at "
                f"{line.place(columns['play'])} applies; write the index like '<={index[2]}', "
                "or add a column 'Below'."
            )
        at_or_above, below = (rest, play) if downwards else (play, rest)
        try:
            yield IndexPlay(row, up, count, at_or_above, below)
        except Refusal as refusal:
            raise Refusal(refusal.reason, f"At {line.place(columns['hand'])}: {refusal}") from None


def _action(code: str, insurance: bool) -> Action | None:
    if insurance:
        return _INSURANCE_WORDS.get(code.casefold())
    play = Codes({"U": "Uh"}).play(code)
    return play[0] if play else None


def _otherwise(chart: Chart, row: Row | None, up: int, play: Action) -> Action:
    """The chart's action, or its fallback where the chart already makes this play.

    Surrender is passed over because it is settled before any other index is looked at.
    """
    if row is None:
        return Action.DECLINE if play is Action.INSURE else Action.INSURE
    charted = chart.plays[row, up]
    if row.kind is HandKind.PAIR:
        charted += chart.plays[row.as_total, up]
    fallbacks = (*charted, Action.HIT, Action.STAND)
    return next(action for action in fallbacks if action not in (play, Action.SURRENDER))


def _seems_reversed(play: Action, rest: Action, index: int) -> bool:
    """Tables also list '13 against 2, -1, hit' to mean hitting from that count *down*."""
    if play not in _PRECEDENCE:
        return False
    return play is Action.HIT or (index < 0 and _PRECEDENCE.index(play) > _PRECEDENCE.index(rest))
