"""Bankrolls, limits and trips in requests, and the figures in money and hours in replies."""

from collections.abc import Iterator
from typing import Any

from croupier import v1
from croupier_server.analysis.planning import bets
from croupier_server.analysis.planning.bets import Bets, Limits
from croupier_server.analysis.planning.outlook import Trip, check_amount
from croupier_server.analysis.simulation.report import Report
from croupier_server.analysis.simulation.risk import Estimate
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.rpc.convert.scalars import given

RunRequest = v1.SimulateRequest | v1.PlanRequest


def read_trip(request: RunRequest) -> Trip:
    settings = {name: given(request, name) for name in ("rounds_per_hour", "hours")}
    settings["unit"] = _read_unit(request)
    return Trip(**{name: value for name, value in settings.items() if value is not None})


def _read_unit(request: RunRequest) -> float | None:
    limits, unit, chip = read_limits(request), given(request, "unit"), given(request, "chip")
    check_amount("chip", chip)
    if None not in (unit, chip) and unit != chip:
        raise Refusal(Reason.INVALID_REQUEST, "A unit is one chip, so give chip or unit, not both.")
    least_bet = limits.minimum if limits else None
    return next((amount for amount in (chip, unit, least_bet) if amount is not None), None)


def read_limits(request: RunRequest) -> Limits | None:
    limits = request.limits
    return Limits(limits.minimum, limits.maximum) if request.HasField("limits") else None


def read_bankroll(request: RunRequest, unit: float) -> float | None:
    """The bankroll in units, whether it was given so or in money."""
    if not request.HasField("funds"):
        return request.bankroll if request.HasField("bankroll") else None
    if request.HasField("bankroll"):
        raise Refusal(
            Reason.INVALID_REQUEST, "Give funds, in money, or a bankroll, in units, but not both."
        )
    check_amount("funds", request.funds)
    return request.funds / unit


def read_bets(request: v1.PlanRequest, chip: float, bankroll: float | None) -> Bets:
    spread = given(request, "spread")
    if not any(request.HasField(name) for name in ("limits", "chip", "risk", "kelly")):
        return Bets(1, bets.checked_spread(spread), request.sit_out)
    least, most = bets.chips_allowed(chip, read_limits(request), spread)
    limit = bets.risk_limit(bankroll, given(request, "risk"), given(request, "kelly"))
    return Bets(least, most, request.sit_out, limit)


def outlook_fields(trip: Trip, report: Report, bankroll: float | None) -> dict[str, Any]:
    outlook = trip.outlook(report, bankroll)
    return {
        "unit": trip.unit,
        "rounds_per_hour": trip.rounds_per_hour,
        "hours": trip.hours,
        "bankroll": bankroll,
        "win_per_hour": outlook.win_per_hour,
        "win_per_hour_error": outlook.win_per_hour_error,
        "deviation_per_hour": outlook.deviation_per_hour,
        **_estimate_fields("bankroll_needed", outlook.bankroll_needed),
        **_estimate_fields("trip_risk", outlook.trip_risk),
    }


def trip_warnings(trip: Trip, bankroll: float | None) -> Iterator[str]:
    if trip.hours and not bankroll:
        yield "The risk of a trip needs a bankroll as well as hours; give one."


def _estimate_fields(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_error": estimate.error} if estimate else {}
