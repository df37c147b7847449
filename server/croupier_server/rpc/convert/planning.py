"""Indices and plans."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from croupier import v1
from croupier_server.analysis.planning.brief import Brief, Index
from croupier_server.analysis.planning.outlook import Trip
from croupier_server.analysis.planning.planner import Plan, Stage
from croupier_server.analysis.simulation.risk import Estimate
from croupier_server.files import write_indices
from croupier_server.rpc.convert.counting import (
    counting_message,
    index_play_message,
    system_message,
)
from croupier_server.rpc.convert.scalars import EnumMap, given
from croupier_server.rpc.convert.strategy import chart_message, report_fields

STAGES = EnumMap(Stage, v1.PlanStage)

_GAIN_ROUNDS = 100
"""The API gives an index's gain per this many rounds."""


def index_message(index: Index) -> v1.IndexPlay:
    message = index_play_message(index.play)
    message.crossing, message.gain = index.crossing, _GAIN_ROUNDS * index.gain
    return message


def indices_fields(brief: Brief, indices: tuple[Index, ...]) -> dict[str, Any]:
    system = brief.player.system
    return {
        "plays": map(index_message, indices),
        "csv": write_indices(index.play for index in indices),
        "system": system_message(system),
        "by_running_count": not system.balanced,
        "spread": brief.spread,
    }


def read_trip(request: v1.PlanRequest) -> Trip:
    return Trip(**{field.name: given(request, field.name, field.default) for field in fields(Trip)})


def plan_message(plan: Plan, trip: Trip) -> v1.PlanResponse:
    simulation, player = plan.simulation, plan.simulation.player
    counting, outlook = counting_message(player), trip.outlook(plan.report, simulation.bankroll)
    wanted = v1.PlanResponse.DESCRIPTOR.fields_by_name
    return v1.PlanResponse(
        done=True,
        stage=v1.PLAN_STAGE_MEASURING,
        progress=1,
        warnings=_plan_warnings(plan, trip),
        chart=chart_message(simulation.chart),
        index_plays=map(index_message, plan.indices),
        index_csv=write_indices(player.index_plays),
        ramp=counting.ramp,
        wins=plan.wins,
        counting=counting,
        system=counting.system,
        by_running_count=not player.system.balanced,
        unit=trip.unit,
        rounds_per_hour=trip.rounds_per_hour,
        hours=trip.hours,
        bankroll=simulation.bankroll,
        win_per_hour=outlook.win_per_hour,
        win_per_hour_error=outlook.win_per_hour_error,
        deviation_per_hour=outlook.deviation_per_hour,
        **_estimate_fields("bankroll_needed", outlook.bankroll_needed),
        **_estimate_fields("trip_risk", outlook.trip_risk),
        **{name: value for name, value in report_fields(plan.report).items() if name in wanted},
    )


def _plan_warnings(plan: Plan, trip: Trip) -> Iterator[str]:
    way_out = "try a wider spread, sitting out, better rules or more rounds"
    if not plan.found_ramp:
        yield f"No ramp wins this game, so the figures are for a flat bet; {way_out}."
    elif not plan.wins:
        yield f"No ramp wins this game: the best one lost when it was measured; {way_out}."
    if trip.hours and not plan.simulation.bankroll:
        yield "The risk of a trip needs a bankroll as well as hours; give one."


def _estimate_fields(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_error": estimate.error} if estimate else {}
