"""What the figures of a plan or a simulation mean in money and hours."""

import math
from dataclasses import dataclass, fields

from croupier_server.analysis.simulation.report import Report
from croupier_server.analysis.simulation.risk import Estimate
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import MAX_CHIPS

_RANGES = {
    **dict.fromkeys(("unit", "chip", "funds"), (1e-9, MAX_CHIPS)),
    "rounds_per_hour": (1, 10**6),
    "hours": (0.01, 10**6),
}


def check_amount(name: str, value: float | None) -> None:
    least, most = _RANGES[name]
    if value is not None and not least <= value <= most:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"Set {name} to between {least:g} and {most:,}, or leave it unset.",
        )


@dataclass(frozen=True, slots=True)
class Outlook:
    """A figure is None if the results don't define it, or the request lacks an input for it."""

    win_per_hour: float
    win_per_hour_error: float | None
    deviation_per_hour: float | None
    bankroll_needed: Estimate | None
    trip_risk: Estimate | None


@dataclass(frozen=True, slots=True)
class Trip:
    unit: float = 1.0
    rounds_per_hour: float = 100.0
    hours: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            check_amount(field.name, getattr(self, field.name))

    def outlook(self, report: Report, bankroll: float | None) -> Outlook:
        pace, walk = self.rounds_per_hour, report.walk
        error, deviation = report.standard_error, report.standard_deviation
        return Outlook(
            win_per_hour=self.unit * pace * report.expected_return,
            win_per_hour_error=error and self.unit * pace * error,
            deviation_per_hour=deviation and self.unit * math.sqrt(pace) * deviation,
            bankroll_needed=walk.bankroll_needed() if walk else None,
            trip_risk=(
                walk.ruin_within(bankroll, pace * self.hours)
                if walk and bankroll and self.hours
                else None
            ),
        )
