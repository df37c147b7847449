"""Which lines that name no hand may be skipped. Skipping a real play would misread the chart."""

from collections import Counter

from croupier_server.domain.blackjack.rules import Action
from croupier_server.files.charts.sections import LEAST_PLAYS, BodyLine, is_legend
from croupier_server.files.labels import is_impossible_total, names_a_play, up_card
from croupier_server.files.play_codes import Codes

_LONGEST_CODE = 3


def may_skip(body: BodyLine, label: str, codes: Codes) -> bool:
    return not _holds_plays(body, label, codes) or _changes_nothing(body, label, codes)


def _holds_plays(body: BodyLine, label: str, codes: Codes) -> bool:
    """Whether the line is more than a title, a note or a legend."""
    known = sum(map(codes.knows, body.codes))
    if not body.heading.up_cards:
        has_up_card = up_card(body.heading.cell(body.line, "up"))
        return bool(known or (body.codes[0] and has_up_card)) or names_a_play(body.line, codes)
    is_setting = known == 1 and codes.answer(body.codes[0]) is not None  # as in `Pays 3:2,Yes`
    if known and not is_setting and any(map(str.isdecimal, label)):
        return True
    # A row that was typed with another separator is all in one cell.
    if max(Counter(filter(codes.knows, body.line.words)).values(), default=0) >= LEAST_PLAYS:
        return True
    if is_legend(body.line, codes):
        return False
    # An unknown word is probably a code if it is short, or if the line repeats it.
    likely = sum(
        times
        for code, times in Counter(body.codes).items()
        if codes.knows(code)
        or (code.isalpha() and len(code) <= _LONGEST_CODE)
        or (label and code.isalnum() and times >= LEAST_PLAYS)
    )
    filled = [code for code in body.codes if code]
    reads_as_words = len(set(filled)) == len(filled) or likely <= len(filled) / 2
    is_prose = reads_as_words and known < LEAST_PLAYS
    stands_apart = bool(label and known and not any(body.codes[:LEAST_PLAYS]))
    return stands_apart or (likely >= LEAST_PLAYS and not is_prose)


def _changes_nothing(body: BodyLine, label: str, codes: Codes) -> bool:
    """Whether the row is for a total that no hand has, or declines insurance as all charts do."""
    if label.casefold() == "insurance":
        return all(codes.answer(code) is False for code in body.codes if code)
    splits = any(Action.SPLIT in (codes.play(code) or ()) for code in body.codes)
    return is_impossible_total(label, body.section) and not splits
