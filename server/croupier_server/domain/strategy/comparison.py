"""Where two charts really play differently, given what the rules allow."""

from collections.abc import Iterator

from croupier_server.domain.blackjack.choices import allowed
from croupier_server.domain.blackjack.holding import Holding, holding
from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, HandKind, Row

_ONLY_AS_PAIRS = (Row(HandKind.HARD, 4), Row(HandKind.SOFT, 12))


def differing_cells(rules: Rules, one: Chart, other: Chart) -> Iterator[tuple[Row, int]]:
    for row in ROWS:
        hands = [] if row in _ONLY_AS_PAIRS else hands_of(rules, row)
        for up in UP_CARDS:
            turns = [(hand, up, allowed(rules, hand, up)) for hand in hands]
            if any(one.choice(*turn) != other.choice(*turn) for turn in turns):
                yield row, up


def hands_of(rules: Rules, row: Row) -> list[Holding]:
    """Sample hands for a row: the pair, or the total on two cards, on three, and after a split."""
    if row.kind is HandKind.PAIR:
        return [holding(rules, [row.number] * 2)]
    dealt = Holding(row.number, row.kind is HandKind.SOFT, cards=2)
    return [dealt, dealt._replace(cards=3), dealt._replace(hands=rules.max_hands)]
