"""Index plays as CSV: read as people save them, written so that they read back the same."""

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
from croupier_server.files.chart_headings import HAND_HEADING, UP_HEADING
from croupier_server.files.chart_labels import (
    card_label,
    hand_rows,
    row_label,
    up_card,
    with_label_joined,
)
from croupier_server.files.chart_layouts import names_a_play
from croupier_server.files.play_codes import Codes
from croupier_server.files.sheet import Line, Saved, named_columns, readings

_COLUMN_NAMES = {
    "hand": HAND_HEADING,
    "up": UP_HEADING,
    "index": re.compile("(?:hilo)?index(?:number)?|tc|(?:true|running)?count"),
    "play": re.compile("(?:action|play)?(?:at(?:or)?)?above(?:index)?|action|play|move|deviation"),
    "below": re.compile("(?:action|play)?below(?:index)?|otherwise|else"),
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
_PLAINNESS = (Action.SURRENDER, Action.SPLIT, Action.DOUBLE, Action.STAND, Action.HIT)


def write_indices(plays: Iterable[IndexPlay]) -> str:
    return "Hand,Up,Index,At or above,Below\n" + "".join(
        f"{row_label(play.row) if play.row else 'Insurance'},{card_label(play.up)},"
        f"{play.index},{play.at_or_above},{play.below}\n"
        for play in plays
    )


def read_indices(saved: Saved, chart: Chart) -> tuple[IndexPlay, ...]:
    """Where the file gives only one action for a play, `chart` gives the other."""
    for lines in readings(saved):
        if any(map(_heading, lines)):
            break
    else:
        raise _refusal(
            "No row of headings was found; start the index plays with 'Hand,Up,Index,Play'."
        )
    plays: list[IndexPlay] = []
    columns, last_column = None, 0
    for line in lines:
        if (found := _heading(line)) or line.is_sheet_title:
            columns, last_column = found, max(line.cells)
        elif columns and not line.is_comment:
            line = with_label_joined(line, columns["hand"], last_column)
            plays += _line_plays(line, columns, chart)
            check_limit("index plays", len(plays), MAX_INDEX_PLAYS)
    check_index_plays(plays)
    return tuple(plays)


def _refusal(message: str) -> Refusal:
    return Refusal(Reason.INVALID_REQUEST, message)


def _heading(line: Line) -> dict[str, int] | None:
    columns = named_columns(line, _COLUMN_NAMES)
    return columns if {"hand", "index", "play"} <= columns.keys() else None


def _line_plays(line: Line, columns: dict[str, int], chart: Chart) -> Iterator[IndexPlay]:
    cells = {role: line.cells.get(columns.get(role, -1), "") for role in _COLUMN_NAMES}

    def unread(role: str, way_out: str) -> Refusal:
        place = line.place(columns.get(role, columns["hand"]))
        fault = f"{quote(cells[role])} at {place} is not understood"
        return _refusal(f"{fault if cells[role] else f'Nothing is given at {place}'}; {way_out}.")

    if against := not cells["up"] and _AGAINST.fullmatch(cells["hand"]):
        cells["hand"], cells["up"] = against.groups()
    insurance = cells["hand"].casefold() in ("insurance", "ins")
    rows = [None] if insurance else hand_rows(cells["hand"], None)
    index = _INDEX.fullmatch(cells["index"])
    if not rows:
        if len(line.cells) <= 2 and not (index or names_a_play(line, Codes({}))):
            return  # a title or a note
        raise unread("hand", "write the hand like 16, Soft 18, Pair 10 or Insurance")
    up = ACE if insurance else up_card(cells["up"])
    if not up:
        raise unread("up", "give an up card, 2 to 10 or A")
    if not index:
        raise unread("index", "give the index as a whole number, like 3 or -1")
    play = _action(cells["play"] or "insure" * insurance, insurance)
    other = _action(cells["below"], insurance)
    for role, action in (("play", play), ("below", other or not cells["below"])):
        if not action:
            raise unread(role, "write hit, stand, double, split, surrender, insure or decline")
    assert play

    sign, count = index[1] or index[3], int(index[2])
    downwards = sign in ("<", "<=", "≤", "-")
    count += sign in (">", "<=", "≤", "-")
    for row in rows:
        rest = other or _otherwise(chart, row, up, play)
        if not (other or downwards) and _seems_reversed(play, rest, count):
            raise _refusal(
                f"It is unclear on which side of the index {quote(cells['play'])} at "
                f"{line.place(columns['play'])} applies; write the index like '<={index[2]}', "
                "or add a column 'Below'."
            )
        try:
            yield IndexPlay(row, up, count, *((rest, play) if downwards else (play, rest)))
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
    if play not in _PLAINNESS:
        return False
    return play is Action.HIT or (index < 0 and _PLAINNESS.index(play) > _PLAINNESS.index(rest))
