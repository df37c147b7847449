"""Charts, counting systems and simulation reports."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from croupier import v1
from croupier_server.analysis.results import HandValues
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.report import Report
from croupier_server.domain.blackjack.totals import ACE
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import MAX_NAME_CHARACTERS, check_limit
from croupier_server.domain.strategy import counting
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, Kind, Row
from croupier_server.domain.strategy.chart_csv import play_code, write_chart
from croupier_server.domain.strategy.chart_labels import card_label, hand_rows, row_label
from croupier_server.domain.strategy.counting import (
    BetStep,
    Counting,
    CountingSystem,
    IndexPlay,
    Rounding,
    SpotStep,
)
from croupier_server.domain.strategy.index_plays import MAX_INDEX_PLAYS
from croupier_server.domain.strategy.position import Decision, points
from croupier_server.rpc.convert.cards import read_card, read_cards
from croupier_server.rpc.convert.rules import ACTIONS
from croupier_server.rpc.convert.scalars import EnumMap, given

_KINDS = EnumMap(Kind, v1.HandKind)
_ROUNDINGS = EnumMap(Rounding, v1.Rounding)


def read_hand(cards: Sequence[v1.Card]) -> tuple[int, ...]:
    return points(read_cards(cards, "hand", ranks_alone=True))


def read_up_card(card: v1.Card) -> int:
    return points([read_card(card, "up", ranks_alone=True)])[0]


def value_fields(hand: HandValues) -> dict[str, Any]:
    """Replies have a field for each action, under the action's name."""
    values = {action.value: value for action, value in hand.values.items()}
    return {**values, "best": ACTIONS.numbers[hand.best]}


def chart_message(chart: Chart) -> v1.Chart:
    rows = [
        v1.ChartRow(
            kind=_KINDS.numbers[row.kind],
            number=row.number,
            label=row_label(row),
            plays=[play_code(chart.plays[row, up]) for up in UP_CARDS],
        )
        for row in ROWS
    ]
    return v1.Chart(up_cards=map(card_label, UP_CARDS), rows=rows, csv=write_chart(chart))


def difference_message(row: Row, up: int, chart: Chart, best: Chart) -> v1.ChartDifference:
    return v1.ChartDifference(
        hand=row_label(row),
        up=card_label(up),
        play=play_code(chart.plays[row, up]),
        best_play=play_code(best.plays[row, up]),
    )


def read_system(message: v1.CountingSystem) -> CountingSystem:
    if sum(map(bool, (message.name, message.tags, message.fractional_tags))) > 1:
        raise Refusal(
            Reason.INVALID_REQUEST,
            "Give only one of a counting system's name, tags and fractional_tags.",
        )
    if tags := message.tags or message.fractional_tags:
        counting.check_ten_tags(len(tags))
        return CountingSystem(tuple(tags))
    return counting.counting_system(message.name.lower()) if message.name else counting.HI_LO


def count_fields(system: CountingSystem, decision: Decision) -> dict[str, Any]:
    """The counts at a live table, under their names in advice."""
    running = counting.running_count(system, decision.position.rules.decks, decision.shown)
    return {
        "running_count": math.floor(running),
        "fractional_running_count": running,
        "true_count": counting.true_count(running, sum(decision.position.unseen)),
    }


def read_counting(message: v1.Counting) -> Counting:
    check_limit("steps in a bet ramp", len(message.ramp), counting.MAX_STEPS)
    check_limit("steps in a list of spots", len(message.spots), counting.MAX_STEPS)
    check_limit("index plays", len(message.index_plays), MAX_INDEX_PLAYS)
    own = [_read_index_play(play) for play in message.index_plays]
    replaced = {(play.row, play.up, play.decides_surrender) for play in own}
    built_in = [
        play
        for play in (counting.ILLUSTRIOUS_18 if message.illustrious_18 else ())
        if (play.row, play.up, play.decides_surrender) not in replaced
    ]
    return Counting(
        system=read_system(message.system),
        ramp=tuple(BetStep(step.count, step.units) for step in message.ramp),
        index_plays=(*built_in, *own),
        spots=tuple(SpotStep(step.count, step.spots) for step in message.spots),
        leave_at=given(message, "leave_at"),
        deck_estimate=message.deck_estimate or None,
        rounding=_ROUNDINGS.read(message.rounding or v1.ROUNDING_FLOOR, "rounding"),
    )


def report_message(simulation: Simulation, report: Report) -> v1.SimulateResponse:
    fields = dataclasses.asdict(report)
    for row in fields["by_count"]:
        row["units"] = row.pop("bet")
    return v1.SimulateResponse(
        total_rounds=simulation.rounds,
        done=report.rounds == simulation.rounds,
        seed=simulation.seed,
        **fields,
    )


def _read_index_play(message: v1.IndexPlay) -> IndexPlay:
    check_limit("characters in an index play's hand", len(message.hand), MAX_NAME_CHARACTERS)
    if message.hand.strip().lower() == "insurance":
        row, up = None, read_up_card(message.up) if message.HasField("up") else ACE
    elif len(rows := hand_rows(message.hand.strip(), None)) == 1:
        row, up = rows[0], read_up_card(message.up)
    else:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"Give an index play one hand, like 16, soft 18 or T,T, not {quote(message.hand)}.",
        )
    at_or_above = ACTIONS.read(message.at_or_above, "at_or_above")
    return IndexPlay(row, up, message.index, at_or_above, ACTIONS.read(message.below, "below"))
