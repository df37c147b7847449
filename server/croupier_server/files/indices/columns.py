"""The columns of an index table. Each is understood, known to be a remark, or refused."""

import re
from collections.abc import Sequence

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.files.headings import (
    HAND_COLUMNS,
    KIND_COLUMNS,
    Heading,
    named_columns,
    role_of,
    why_no_headings,
)
from croupier_server.files.lines import Line

_ACTION = "(?:action|play|move|choice|decision)"
_COUNT = "(?:index|tc|rc|(?:true|running)?count|threshold|trigger)"
_COLUMN_NAMES = {
    "hand": f"{HAND_COLUMNS['hand']}|situation|scenario|matchup"
    "|(?:hand|player)vs?(?:dealer|up)(?:up)?(?:card)?",
    "up": f"{HAND_COLUMNS['up']}|dealers?hand",
    **KIND_COLUMNS,
    "index": f"(?:hilo|ko|zen)?{_COUNT}{{1,2}}(?:number|value)?",
    "sign": "sign|direction|op|operator|comparison|comparator|condition|when",
    "above": f"{_ACTION}?(?:if)?(?:at(?:or)?)?(?:above|over){_COUNT}?{_ACTION}?",
    "below": f"{_ACTION}?(?:if)?(?:below|under){_COUNT}?{_ACTION}?",
    "deviation": f"(?:deviation|departure){_ACTION}?|deviateto|index{_ACTION}",
    "play": f"(?:best|correct|recommended)?{_ACTION}",
    "basic": f"(?:basic|normal|default|usual)(?:strategy)?{_ACTION}?|bs|otherwise|else|insteadof",
    "remark": "(?:note|comment|remark|source|reason)s?|why|explanation|description|name|rank|order"
    "|priority|id|no|nr|number|row|unnamed|(?:ev)?gain|ev|frequency|crossing",
}
_REQUIRED_ROLES = ("hand", "index")
_PLAY_ROLES = ("above", "deviation", "play")
"""The roles that can give the play that the index calls for, the likeliest first."""
_SIGN = re.compile("[<>≤≥]")


def index_refusal(message: str) -> Refusal:
    return Refusal(Reason.INVALID_REQUEST, message)


def heading_of(line: Line) -> Heading | None:
    """The line as an index table's heading, or None if it is not one."""
    named = named_columns(line, _COLUMN_NAMES)
    for role in ("play", "deviation"):  # either may head situations, such as `16 vs 10`
        if role in named and "hand" not in named:
            named["hand"] = named.pop(role)
    if not named.keys() >= set(_REQUIRED_ROLES):
        return None
    if {"play", "deviation"} <= named.keys() and "basic" not in named:
        named["basic"] = named.pop("play")  # the play that is deviated from
    return Heading(line, named, {}, [named[role] for role in named.keys() & {"hand", "kind"}])


def play_role(heading: Heading) -> str:
    return next((role for role in _PLAY_ROLES if role in heading.named), "play")


def other_role(heading: Heading) -> str:
    return "below" if "below" in heading.named else "basic"


def check_heading(heading: Heading) -> None:
    """Refuse two columns that say the same thing, since they might not agree."""
    line, named = heading.line, heading.named
    rivals = [
        [named[role] for role in roles if role in named]
        for roles in (_PLAY_ROLES, ("below", "basic"))
    ]
    for role in _COLUMN_NAMES.keys() - {"remark"}:
        rivals.append(
            [at for at, cell in line.cells.items() if role_of(cell, _COLUMN_NAMES) == role]
        )
    if same := min((sorted(columns) for columns in rivals if len(columns) > 1), default=None):
        one, other = (f"{quote(line.cells[at])} (column {at + 1})" for at in same[:2])
        raise index_refusal(
            f"The headings {one} and {other} in {line.name} are for the same thing; keep one."
        )


def check_cells_are_understood(line: Line, heading: Heading) -> None:
    """Refuse a play's line if it fills a column that is not read, and might change its meaning."""
    titles = heading.line.cells
    for column, cell in line.cells.items():
        title = titles.get(min(column, max(titles)), "")
        role = role_of(title, _COLUMN_NAMES)
        is_row_number = cell.isdecimal() and column < min(heading.named.values())
        if role == "remark" or (is_row_number and title in ("", "#")):
            continue  # a remark in the last column may run on past it
        if column not in titles:
            if cell.startswith("#"):
                return  # the rest of the line is a comment
            raise index_refusal(
                f"{quote(cell)} at {line.place(column)} is under no heading; line the row up "
                "with the rest, or head the column 'Notes' if it changes no play."
            )
        if not role or (role != "index" and _SIGN.search(title)):
            raise index_refusal(
                f"The column {quote(title)} at {heading.line.place(column)} is not understood, "
                "and might change a play; head it Hand, Type, Up, Index, Sign, 'At or above' or "
                "Below, or 'Notes' if it changes none."
            )


def no_headings_refusal(first_lines: Sequence[Line]) -> Refusal:
    return index_refusal(
        f"{why_no_headings(first_lines, _COLUMN_NAMES, _REQUIRED_ROLES)}; start the index plays "
        "with 'Hand,Up,Index,Play'."
    )
