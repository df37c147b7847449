"""Reading a line of an index table as it is written, before the chart fills in the rest."""

import re
from typing import NamedTuple

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.totals import ACE
from croupier_server.domain.errors import Refusal, quote
from croupier_server.domain.strategy.chart import HandKind, Row
from croupier_server.files import labels
from croupier_server.files.indices import columns, thresholds
from croupier_server.files.indices.columns import index_refusal
from croupier_server.files.indices.thresholds import Threshold
from croupier_server.files.kinds import KIND_LETTERS, section_kind
from croupier_server.files.lines import Line
from croupier_server.files.play_codes import Codes, yes_or_no
from croupier_server.files.sections import BodyLine

_INSURANCE = re.compile(r"(?:take |buy )?(?:insurance|insure|ins\.?)", re.IGNORECASE)
_INSURANCE_WORDS = {
    Action.INSURE: re.compile(r"(?:take|buy)(?: insurance)?|insure|insurance|i|y|yes"),
    Action.DECLINE: re.compile(r"(?:decline|no|never|(?:don't|do not) take)(?: insurance)?|n"),
}
_ANY_HAND = ("", "-", "any")
_ACTIONS = "write hit, stand, double, split, surrender, insure or decline"


class WrittenPlay(NamedTuple):
    body: BodyLine
    rows: list[Row] | list[None]
    """The hands that the label covers, or None alone for insurance."""
    up: int
    threshold: Threshold
    play: Action
    """The action that the index calls for."""
    other: Action | None
    """The action on the other side of the index, if the line gives it."""

    def place(self, role: str) -> str:
        return _place(self.body, role)


def hand_label(body: BodyLine) -> str:
    return labels.hand_and_rest(body.heading.cell(body.line, "hand"))[0]


def written_play(body: BodyLine, pairs_by_total: bool) -> WrittenPlay | None:
    """The play on a line, or None for a title, a note or a rule."""
    line, heading = body.line, body.heading
    label, rest = labels.hand_and_rest(heading.cell(line, "hand"))
    against, _, action_in_label = rest.partition(" ")  # as in `16 vs 10 (stand)`
    surrendered = labels.surrendered_hand(label)
    about_surrender = body.in_surrender_section or bool(surrendered)
    rows: list[Row] | list[None] = labels.hand_rows(
        surrendered or label, None if about_surrender else body.section, pairs_by_total
    )
    if _is_insurance(body, label):
        rows = [None]
    if not rows or (rows == [None] and len(line.cells) == 1):
        if _may_hold_a_play(body):
            way_out = "write the hand like 16, Soft 18, Pair 10 or Insurance"
            raise _not_understood(body, "hand", way_out)
        return None
    _check_kind(body)

    ups = {labels.up_card(cell) for cell in (against, heading.cell(line, "up")) if cell}
    up = ACE if rows == [None] else ups.pop() if len(ups) == 1 else None
    if not up:
        raise _not_understood(body, "hand" if against else "up", "give one up card, 2 to 10 or A")
    threshold = _threshold(body)

    implied = Action.INSURE if rows == [None] else Action.SURRENDER if about_surrender else None
    play, other = (
        _action(body, role, rows[0], implied)
        for role in (columns.play_role(heading), columns.other_role(heading))
    )
    if action_in_label:
        named = _coded_action(action_in_label.strip("()-: "))
        if not named or play not in (None, named):
            raise _not_understood(body, "hand", "write it like '16 vs 10'")
        play = named
    if not (play := play or implied):
        raise index_refusal(
            f"No action is given in {line.name}; under the heading 'Play', {_ACTIONS}."
        )
    columns.check_cells_are_understood(line, heading)
    if about_surrender and play is not Action.SURRENDER and threshold.downwards:
        other = other or implied
    return WrittenPlay(body, rows, up, threshold, play, other)


def check_has_no_plays(line: Line) -> None:
    # A line such as `16,10,hit` has no index, and may be part of a chart on another sheet.
    if len(line.words) > 3 and _reads_as_a_play(line):
        raise index_refusal(
            f"The play in {line.name} comes before any headings; move it below them."
        )


def _is_insurance(body: BodyLine, label: str) -> bool:
    named_by = [label]
    if label.casefold() in _ANY_HAND:
        named_by += [body.heading.cell(body.line, "kind")]
        named_by += [body.heading.cell(body.line, columns.play_role(body.heading))]
    return any(map(_INSURANCE.fullmatch, named_by))


def _may_hold_a_play(body: BodyLine) -> bool:
    line, heading = body.line, body.heading
    if thresholds.threshold(heading.cell(line, "index")) or _reads_as_a_play(line):
        return True
    action = _coded_action(heading.cell(line, columns.play_role(heading)))
    return bool(action and labels.up_card(heading.cell(line, "up")))


def _reads_as_a_play(line: Line) -> bool:
    """Whether the words make a play, whatever columns or separators they are in."""
    words = line.words
    if words and _INSURANCE.fullmatch(words[0]):
        return any(map(thresholds.threshold, words[1:3]))
    hand, rest = labels.hand_and_rest(" ".join(words))
    is_situation = bool(rest and labels.hand_rows(hand) and any(map(_coded_action, words)))
    return is_situation or labels.names_a_play(line, Codes({}))


def _check_kind(body: BodyLine) -> None:
    kind = body.heading.cell(body.line, "kind")
    is_kind = section_kind(kind) or kind.casefold() in KIND_LETTERS
    if kind and not (is_kind or _INSURANCE.fullmatch(kind) or labels.surrendered_hand(kind) == ""):
        way_out = "write hard, soft or pair, or head the column 'Notes' if it changes no play"
        raise _not_understood(body, "kind", way_out)
    for role in HandKind:
        if (flag := body.heading.cell(body.line, role)) and yes_or_no(flag) is None:
            raise _not_understood(body, role, "write yes or no")


def _threshold(body: BodyLine) -> Threshold:
    """The index, with the sign that its cell, a column of signs or its heading gives."""
    line, heading = body.line, body.heading
    if not (threshold := thresholds.threshold(heading.cell(line, "index"))):
        raise _not_understood(body, "index", "give the index as a whole number, like 3 or -1")
    if (in_column := thresholds.column_sign(heading.cell(line, "sign"))) is None:
        raise _not_understood(body, "sign", "write >=, >, <= or <")
    in_heading = thresholds.heading_sign(heading.cell(heading.line, "index"))
    signs = {threshold.sign, in_column, in_heading} - {""}
    if len(signs) > 1:
        raise index_refusal(f"The index at {_place(body, 'index')} is given two signs; keep one.")
    return threshold._replace(sign="".join(signs))


def _action(body: BodyLine, role: str, row: Row | None, implied: Action | None) -> Action | None:
    """The action in a column, or None if the cell is empty."""
    code = body.heading.cell(body.line, role).casefold()
    if not code.strip("-"):
        return None
    if row is None:
        found = [action for action, words in _INSURANCE_WORDS.items() if words.fullmatch(code)]
        action = found[0] if found else None
    elif code in ("y", "yes"):
        action = implied or (Action.SPLIT if row.kind is HandKind.PAIR else None)
    else:
        action = _coded_action(code)
    if not action:
        raise _not_understood(body, role, _ACTIONS)
    return action


def _coded_action(code: str) -> Action | None:
    play = Codes({"U": "Uh"}).play(code)
    return play[0] if play else None


def _place(body: BodyLine, role: str) -> str:
    named = body.heading.named
    return body.line.place(named.get(role, named["hand"]))


def _not_understood(body: BodyLine, role: str, way_out: str) -> Refusal:
    cell = body.heading.cell(body.line, role if role in body.heading.named else "hand")
    place = _place(body, role)
    fault = (
        f"{quote(cell)} at {place} is not understood" if cell else f"Nothing is given at {place}"
    )
    return index_refusal(f"{fault}; {way_out}.")
