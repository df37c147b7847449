"""Deciding which action applies at or above an index, and which below it."""

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.errors import Refusal
from croupier_server.domain.strategy.chart import Chart, HandKind, Row
from croupier_server.domain.strategy.index_plays import IndexPlay
from croupier_server.files.indices.columns import index_refusal
from croupier_server.files.indices.rows import WrittenPlay

_PRECEDENCE = (Action.SURRENDER, Action.SPLIT, Action.DOUBLE, Action.STAND, Action.HIT)
"""As the count rises, most plays change from a later one of these actions to an earlier one."""


def index_play(written: WrittenPlay, row: Row | None, chart: Chart) -> IndexPlay:
    play, other = written.play, written.other or _charted(written, row, chart)
    at_or_above, below = (other, play) if _applies_below(written, other) else (play, other)
    try:
        return IndexPlay(row, written.up, written.threshold.lowest_above, at_or_above, below)
    except Refusal as refusal:
        raise Refusal(refusal.reason, f"At {written.place('hand')}: {refusal}") from None


def _charted(written: WrittenPlay, row: Row | None, chart: Chart) -> Action:
    """The chart's action, or its fallback where the chart already makes the written play."""
    play, threshold = written.play, written.threshold
    if row is None:
        return Action.DECLINE if play is Action.INSURE else Action.INSURE
    charted = chart.plays[row, written.up]
    if row.kind is HandKind.PAIR:
        charted += chart.plays[row.as_total, written.up]
    if charted[0] is Action.SURRENDER and play is not Action.SURRENDER:
        # Surrender stops at low counts, except on 17, where it stops at high ones.
        stops_on_17 = row == Row(HandKind.HARD, 17) and threshold.lowest_above > 0
        if play is charted[1] and (threshold.downwards or stops_on_17):
            return Action.SURRENDER
        if threshold.downwards:
            raise index_refusal(
                f"It is unclear whether the play in {written.body.line.name} replaces surrender "
                f"or {charted[1]}; say which in a column 'Otherwise'."
            )
    # Any other index is looked at only once surrender has been settled.
    fallbacks = (*charted, Action.HIT, Action.STAND)
    return next(action for action in fallbacks if action not in (play, Action.SURRENDER))


def _applies_below(written: WrittenPlay, other: Action) -> bool:
    """Whether the written play is the one for low counts."""
    play, threshold, named = written.play, written.threshold, written.body.heading.named
    headings_say = "above" in named or "below" in named
    if headings_say and threshold.downwards:
        raise index_refusal(
            f"The index at {written.place('index')} points down, but the headings put the play "
            "above it; give the index alone, and each action under 'At or above' or 'Below'."
        )
    if threshold.sign or (headings_say and written.other):
        return threshold.downwards
    # Tables also list '13 against 2, -1, hit' to mean hitting at low counts.
    is_for_low_counts = play in (Action.HIT, Action.DECLINE) or (
        play is Action.STAND and other is Action.DOUBLE
    )
    if is_for_low_counts and written.other:
        return True
    if is_for_low_counts or (
        threshold.number <= 0
        and {play, other} <= set(_PRECEDENCE)
        and _PRECEDENCE.index(play) > _PRECEDENCE.index(other)
    ):
        raise index_refusal(
            f"It is unclear on which side of the index at {written.place('index')} to {play}; "
            f"write the index like '<={threshold.number}' or '>={threshold.number}'."
        )
    return False
