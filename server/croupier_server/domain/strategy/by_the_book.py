"""What a chart says at a live table, alone or with index plays."""

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.totals import score_points
from croupier_server.domain.strategy.chart import Chart, HandKind, Row
from croupier_server.domain.strategy.index_plays import IndexPlay, revised_play
from croupier_server.domain.strategy.position import Position


def book_action(
    chart: Chart, plays: tuple[IndexPlay, ...], position: Position, count: int
) -> Action:
    legal, up = position.actions or frozenset(), position.up
    if Action.INSURE in legal:
        return next((play.action(count) for play in plays if play.row is None), Action.DECLINE)
    cells = {
        (row, up): revised_play(plays, row, up, chart.plays[row, up], count)
        for row in _rows(position.hand)
    }
    return Chart(cells).action(position.hand, up, legal)


def deciding_play(
    chart: Chart, plays: tuple[IndexPlay, ...], position: Position, count: int
) -> IndexPlay | None:
    """The index play behind the chosen action. Of several, the one nearest the count is given."""
    action, rows = book_action(chart, plays, position, count), (None, *_rows(position.hand))
    agreeing = [
        play
        for play in plays
        if play.up == position.up and play.row in rows
        if play.actions <= (position.actions or set()) and play.action(count) is action
    ]
    return min(agreeing, key=lambda play: abs(play.index - count), default=None)


def _rows(hand: tuple[int, ...]) -> list[Row]:
    total, soft = score_points(hand)
    rows = [Row(HandKind.SOFT if soft else HandKind.HARD, total)]
    if len(hand) == 2 and hand[0] == hand[1]:
        rows.append(Row(HandKind.PAIR, hand[0]))
    return rows
