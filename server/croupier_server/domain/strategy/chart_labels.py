"""The labels around a chart's cells: hands, ranges of hands, sections and up cards."""

import re

from croupier_server.domain.blackjack.totals import ACE, TEN
from croupier_server.domain.strategy.chart import ROWS, Kind, Row

_LONGEST_LABEL = 48

_NAMES = ("ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_POINTS = {
    **{name: points for points, name in enumerate(_NAMES, start=1)},
    **{str(points): points for points in range(1, 11)},
    **dict.fromkeys(("a", "11"), ACE),
    **dict.fromkeys(("t", "j", "q", "k", "jack", "queen", "king"), TEN),
}
_CARD = "|".join(sorted(_POINTS, key=len, reverse=True))
_KINDS = {"h": Kind.HARD, "s": Kind.SOFT, "p": Kind.PAIR}

_UP_PREFIX = re.compile(r"^(?:(?:dealer|up|card|shows|vs?\.?|d|x)[ _:]*)+")
_CARD_LIST = re.compile(r"[ /,()-]+")
_SECTION = re.compile(
    r"(?:player )?(?:(hard|soft|pair)s?|splits?|splitting)"
    r"(?: (?:totals?|hands?|pairs|splits?|splitting|strategy))?:?"
)
_KIND_FIRST = re.compile(r"(hard|soft|pairs? of|pairs?|[hsp](?![a-z]{2}))[ :-]*(.+)")
_KIND_LAST = re.compile(r"(.+?) ?(hard|soft|pair)")
_TWO_CARDS = re.compile(rf"({_CARD}) ?[,:;/+&-]? ?({_CARD})")
_PLURAL = re.compile(rf"({_CARD})['’e]?s")
_REMARK = re.compile(r"(.+?) ?\((.+)\)")
_OR_MORE = re.compile(r"(?:>=|≥) ?(.+)|(.+?) ?(?:\+|(?:or|and|&) (?:more|up|higher|above|over))")
_OR_LESS = re.compile(r"(?:<=|≤) ?(.+)|(.+?) ?(?:-|(?:or|and|&) (?:less|lower|below|under))")
_THROUGH = re.compile(r" ?(?:-|to|\.\.) ?")
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mrz|mai|okt|dez"
_DATE_OR_TIME = re.compile(
    rf"\d+[ ./-]+(?:{_MONTH}).*|(?:{_MONTH})[a-z]*[ ./-]+\d.*"
    r"|\d+[./-]\d+[./-]\d+.*|\d+:\d\d(?::\d\d)?(?: ?[ap]m)?|[34]\d{4}",
    re.IGNORECASE,
)


def card_points(label: str) -> int | None:
    return _POINTS.get(label.casefold())


def up_card(label: str) -> int | None:
    """The points of a heading such as `7`, `Ace`, `11`, `dealer 10` or `10/J/Q/K`."""
    if len(label) > _LONGEST_LABEL:
        return None
    names = _CARD_LIST.split(_UP_PREFIX.sub("", label.casefold()))
    points = {_POINTS.get(name) for name in names if name}
    return points.pop() if len(points) == 1 else None


def section_kind(label: str) -> Kind | None:
    """The kind of hand named by a cell such as `Soft totals`."""
    match = _SECTION.fullmatch(label.casefold().replace("_", " "))
    return Kind(match[1] or Kind.PAIR) if match else None


def kind_of_letter(label: str) -> Kind | None:
    return _KINDS.get(label.casefold())


def looks_like_date(label: str) -> bool:
    """Spreadsheets turn labels such as `5-8` and `9:9` into dates and times."""
    return _DATE_OR_TIME.fullmatch(label) is not None


def row_label(row: Row) -> str:
    """A label that no spreadsheet takes for a number or a date."""
    return f"{row.kind.capitalize()} {card_label(row.number)}"


def card_label(points: int) -> str:
    return "A" if points == ACE else str(points)


def hand_rows(label: str, section: Kind | None) -> list[Row]:
    """The rows that a label covers, if any. `section` says what a bare number means."""
    if len(label) > _LONGEST_LABEL:
        return []
    label = label.casefold().replace("_", " ").strip("[] ")
    if label.startswith("("):
        label = label.strip("()")
    if remark := _REMARK.fullmatch(label):
        return _remarked_rows(remark[1], remark[2], section)

    named = None
    if match := _KIND_FIRST.fullmatch(label):
        named, label = _KINDS[match[1][0]], match[2]
    elif match := _KIND_LAST.fullmatch(label):
        named, label = Kind(match[2]), match[1]
    rows = _rows(label, named or section)
    return rows if all(named in (None, row.kind) for row in rows) else []


def _remarked_rows(label: str, remark: str, section: Kind | None) -> list[Row]:
    """`Soft 18 (A,7)`, `A,7 (18)` or `18 (soft)`. Any other remark may qualify the play."""
    for first, second in ((label, remark), (remark, label)):
        rows = hand_rows(first, section)
        if rows and rows == hand_rows(second, rows[0].kind):
            return rows
    kind = section_kind(remark)
    return hand_rows(f"{kind} {label}", None) if kind else []


def _rows(label: str, kind: Kind | None) -> list[Row]:
    if row := _row(label, kind):
        return [row]
    for pattern, upwards in ((_OR_MORE, True), (_OR_LESS, False)):
        if (match := pattern.fullmatch(label)) and (row := _row(match[1] or match[2], kind)):
            same_kind = [other for other in ROWS if other.kind is row.kind]
            at = same_kind.index(row)
            return same_kind[at:] if upwards else same_kind[: at + 1]
    for dash in _THROUGH.finditer(label):
        first = _row(label[: dash.start()], kind)
        last = first and _row(label[dash.end() :], first.kind)
        if first and last and first.kind is last.kind:
            low, high = sorted((ROWS.index(first), ROWS.index(last)))
            return list(ROWS[low : high + 1])
    return []


def _row(label: str, kind: Kind | None) -> Row | None:
    """One hand, as a total or as cards. Two cards that are neither a pair nor soft name none."""
    if kind is Kind.PAIR and label in _POINTS:
        return Row(Kind.PAIR, _POINTS[label])
    if label.isdecimal() and int(label) <= 21:
        row = Row(kind or Kind.HARD, int(label))
        return row if row in ROWS else None
    if plural := _PLURAL.fullmatch(label):
        return Row(Kind.PAIR, _POINTS[plural[1]])
    if cards := _TWO_CARDS.fullmatch(label):
        low, high = sorted(_POINTS[card] for card in cards.groups())
        if low == high:
            return Row(Kind.PAIR, low)
        # In digits alone, `8-11` is a range of totals and `31` is no hand.
        if low == ACE and ("a" in label or "," in label):
            return Row(Kind.SOFT, 11 + high)
    return None
