"""One chart, from the reference figures, and a way to write it out in other layouts."""

from pathlib import Path

from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, HandKind
from croupier_server.files import play_code, read_chart, write_chart

REFERENCE = (Path(__file__).parents[1] / "reference" / "basic_strategy.csv").read_text()
HITS_SOFT_17 = "".join(line for line in REFERENCE.splitlines(True) if not line.startswith("false"))
CHART = read_chart(HITS_SOFT_17.encode())
CLEAN = write_chart(CHART)

USUAL_ROWS = [
    row for row in ROWS if row not in {(HandKind.HARD, 4), (HandKind.SOFT, 12), (HandKind.SOFT, 21)}
]
UP_LABELS = [*map(str, range(2, 11)), "A"]


def card(points, ace="A", ten="10"):
    return {1: ace, 10: ten}.get(points, str(points))


def codes(row, ups=UP_CARDS):
    return [play_code(CHART.plays[row, up]) for up in ups]


def as_cards(row, between="", **spelling):
    if row.kind is HandKind.HARD:
        return str(row.number)
    cards = (1, row.number - 11) if row.kind is HandKind.SOFT else (row.number, row.number)
    return between.join(card(points, **spelling) for points in cards)


def text(lines, separator=",", ending="\n"):
    return "".join(separator.join(line) + ending for line in lines)


def grid(label, heading=("Hand", *UP_LABELS), ups=UP_CARDS, **saving):
    return text([heading, *([label(row), *codes(row, ups)] for row in USUAL_ROWS)], **saving)
