"""Strategy charts as CSV: read as people save them, written so that they read back the same."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.errors import quote
from croupier_server.domain.limits import MAX_CHART_BYTES, check_limit
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, Kind, Play, Row
from croupier_server.domain.strategy.chart_labels import card_label, row_label
from croupier_server.domain.strategy.chart_layouts import Entry, entries, heading_of
from croupier_server.domain.strategy.play_codes import Codes, play_code
from croupier_server.domain.strategy.sheet import Line, chart_refusal, readings

__all__ = ["play_code", "read_chart", "write_chart"]

_DEFAULTS = {
    Row(Kind.HARD, 4): Action.HIT,
    Row(Kind.SOFT, 12): Action.HIT,
    **{Row(kind, total): Action.STAND for kind in (Kind.HARD, Kind.SOFT) for total in (20, 21)},
}
_LISTED = 5
"""How many further faults of one kind a refusal names."""


def read_chart(data: bytes, codes: Mapping[str, str] = MappingProxyType({})) -> Chart:
    """`codes` says what the file's private codes mean, as in `{"B": "Ds"}`."""
    check_limit("bytes in a chart", len(data), MAX_CHART_BYTES)
    known = Codes(codes)
    found = list(entries(_chart_lines(data), known))
    _check_codes(found, known)
    return _completed(_plays(found, known))


def write_chart(chart: Chart) -> str:
    lines = [["Hand", *map(card_label, UP_CARDS)]]
    lines += [
        [row_label(row), *(play_code(chart.plays[row, up]) for up in UP_CARDS)] for row in ROWS
    ]
    return "".join(",".join(line) + "\n" for line in lines)


def _chart_lines(data: bytes) -> list[Line]:
    for lines in readings(data):
        if any(map(heading_of, lines)):
            return lines
    raise chart_refusal(
        "No row of headings was found; start the chart with one such as "
        "'Hand,2,3,4,5,6,7,8,9,10,A', or 'hand,up,action' for one play to a row."
    )


def _check_codes(found: Sequence[Entry], codes: Codes) -> None:
    unknown = [entry for entry in found if not codes.play(entry.code)]
    if not unknown:
        return
    first = unknown[0]
    others = dict.fromkeys(entry.code for entry in unknown if entry.code != first.code)
    raise chart_refusal(
        f"The code {quote(first.code)} at {first.described} is unknown; say what it means, or use "
        "H, S, Dh, Ds, P, Uh or Us."
        + (f" Also unknown: {_listed(map(quote, others))}." if others else "")
    )


def _plays(found: Iterable[Entry], codes: Codes) -> dict[tuple[Row, int], Play]:
    sources: dict[tuple[Row, int], tuple[Play, Entry]] = {}
    for entry in found:
        play = codes.play(entry.code) or ()
        if Action.SPLIT in play and entry.rows[0].kind is not Kind.PAIR:
            raise chart_refusal(
                f"{quote(entry.code)} at {entry.described} splits a hand that is not a pair; "
                "change the play, or label the row like 'Pair 8'."
            )
        for row in entry.rows:
            earlier_play, earlier = sources.setdefault((row, entry.up), (play, entry))
            if earlier_play != play:
                raise chart_refusal(
                    f"{row_label(row)} against {card_label(entry.up)} is {quote(earlier.code)} at "
                    f"{earlier.place} but {quote(entry.code)} at {entry.place}; keep one, or "
                    "label the hands hard, soft or pair if they differ."
                )
    return {cell: play for cell, (play, _) in sources.items()}


def _completed(plays: Mapping[tuple[Row, int], Play]) -> Chart:
    given = {row for row, _ in plays}
    if absent := [row for row in ROWS if row not in given and row not in _DEFAULTS]:
        raise chart_refusal(
            f"The chart has no row for {_listed(map(row_label, absent))}; add what is missing."
        )
    for row, up in ((row, up) for row in ROWS for up in UP_CARDS):
        if row in given and (row, up) not in plays:
            raise chart_refusal(
                f"The chart has no play for {row_label(row)} against {card_label(up)}; add it."
            )
    return Chart(
        {
            (row, up): plays[row, up] if row in given else (_DEFAULTS[row],)
            for row in ROWS
            for up in UP_CARDS
        }
    )


def _listed(names: Iterable[str]) -> str:
    listed = list(names)
    more = f" and {len(listed) - _LISTED} more" if len(listed) > _LISTED else ""
    return ", ".join(listed[:_LISTED]) + more
