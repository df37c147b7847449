"""Where two charts really play differently, given what the rules allow."""

from collections.abc import Iterator

from croupier_server.domain.blackjack.rules import Action, Rules, Surrender
from croupier_server.domain.blackjack.totals import score_points
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, Kind, Row

_ALWAYS = frozenset({Action.HIT, Action.STAND})
_ONLY_AS_PAIRS = (Row(Kind.HARD, 4), Row(Kind.SOFT, 12))


def differing_cells(rules: Rules, one: Chart, other: Chart) -> Iterator[tuple[Row, int]]:
    for row in ROWS:
        for up in UP_CARDS:
            if _choices(rules, one, row, up) != _choices(rules, other, row, up):
                yield row, up


def _choices(rules: Rules, chart: Chart, row: Row, up: int) -> list[Action]:
    """What the cell does on two cards and, for a total, on three or more."""
    pair = row.kind is Kind.PAIR
    total, soft = score_points([row.number] * 2) if pair else (row.number, row.kind is Kind.SOFT)
    if total == 21 or row in _ONLY_AS_PAIRS:
        return []
    allowed = set(_ALWAYS)
    if rules.may_double(total, soft=soft):
        allowed.add(Action.DOUBLE)
    if rules.surrender is Surrender.LATE:
        allowed.add(Action.SURRENDER)
    if pair:
        splitting = {Action.SPLIT} if rules.max_hands > 1 else set()
        return [chart.action([row.number] * 2, up, allowed | splitting)]
    play = chart.plays[row, up]
    return [next(action for action in play if action in legal) for legal in (allowed, _ALWAYS)]
