"""Figures in words, the same in the terminal and in pictures."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import croupier
from croupier import v1

Run = v1.SimulateResponse | v1.PlanResponse

_LEAST_RISK = 0.0001


class Figure(NamedTuple):
    label: str
    text: str
    remark: str = ""
    """What follows the figure in a line, such as " units" or ", for a 5% risk of ruin"."""


def estimate(value: float, error: float, *, sign: str = "", most_places: int = 2) -> str:
    """Round to the error's second digit, as later ones are noise: 18.452 ± 8.61 is 18.5 ± 8.6."""
    if not error:
        return f"{value:{sign},.{most_places}f}"
    places = min(1 - math.floor(math.log10(error)), most_places)
    form = f",.{max(places, 0)}f"
    shown_error = max(round(error, places), 10**-places)  # An error is never shown as 0.
    return f"{round(value, places):{sign}{form}} ± {shown_error:{form}}"


def risk(chance: float, error: float) -> str:
    if chance + error < _LEAST_RISK:
        return f"under {_LEAST_RISK:.2%}"
    if chance == 1 and not error:
        return "100%"
    return estimate(100 * chance, 100 * error).replace(" ±", "% ±") + "%"


def money(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00")


def stake(units: float, unit: float) -> str:
    in_units = "1 unit" if money(units) == "1" else f"{money(units)} units"
    return in_units if unit == 1 else f"{money(units * unit)} ({in_units})"


def count_text(count: int) -> str:
    return f"{count:+d}" if count else "0"


def count_name(by_running_count: bool) -> str:
    return "running count" if by_running_count else "true count"


def system_name(system: v1.CountingSystem) -> str:
    tags = system.fractional_tags or system.tags
    return system.name or ("tags " + ",".join(f"{tag:g}" for tag in tags) if tags else "hi_lo")


def counted_by(system: v1.CountingSystem, by_running_count: bool) -> Figure:
    return Figure("System", system_name(system), f", by {count_name(by_running_count)}")


def play_parts(play: v1.IndexPlay) -> tuple[str, str, str, str]:
    """Return an index play's hand, its index, the action at or above that, and the action below."""
    hand = play.hand[:1].upper() + play.hand[1:]
    if play.up.code and hand != "Insurance":
        hand += f" v {play.up.code[0].replace('T', '10')}"
    above, below = map(croupier.action_name, (play.at_or_above, play.below))
    return hand, count_text(play.index), above, below


def surrender_note(plays: Iterable[v1.IndexPlay]) -> str:
    if any(v1.ACTION_SURRENDER in (play.at_or_above, play.below) for play in plays):
        return "Decide on surrender first. The other plays are for a hand that goes on."
    return ""


def worth(run: Run) -> list[Figure]:
    """N0 and SCORE, which only a winning game has."""
    if not run.HasField("score"):
        return []
    return [
        Figure("N0", estimate(run.n0, run.n0_error, most_places=0), " rounds"),
        Figure("SCORE", estimate(run.score, run.score_error)),
    ]


def ruin(run: Run, bankroll: float, unit: float = 1) -> list[Figure]:
    if not run.HasField("risk_of_ruin"):
        return []
    chance = risk(run.risk_of_ruin, run.risk_of_ruin_error)
    return [Figure("Risk of ruin", chance, f" for ever, from {stake(bankroll, unit)}")]
