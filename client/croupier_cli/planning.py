"""`croupier plan`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from croupier import v1
from croupier_cli import files
from croupier_cli.charts import show_grid
from croupier_cli.figures import (
    Figure,
    count_name,
    counted_by,
    estimate,
    money,
    risk,
    ruin,
    stake,
    system_name,
    worth,
)
from croupier_cli.options import AsJson, Bankroll, Habits, House, Rounds, Seed, System
from croupier_cli.output import console, print_json, progress
from croupier_cli.pictures import Plot, check_plot
from croupier_cli.pictures.outlook import Outlook
from croupier_cli.results import show_counts, show_figures, show_plays, warned
from croupier_cli.server import Server
from croupier_cli.typed.counting import counting_system, top_bet
from croupier_cli.typed.numbers import amount, whole_number

_STAGES = {
    v1.PLAN_STAGE_INDICES: "Working out the indices",
    v1.PLAN_STAGE_RAMP: "Choosing the ramp",
    v1.PLAN_STAGE_MEASURING: "Measuring it on new rounds",
}
_HOURS_DRAWN = 500  # The picture covers this many hours unless --hours is given.


def plan(
    house: House,
    habits: Habits,
    server: Server,
    system: System = None,
    spread: Annotated[
        str | None, typer.Option(metavar="UNITS", help="The top bet; the least is 1. Default: 8.")
    ] = None,
    sit_out: Annotated[
        bool, typer.Option("--sit-out", help="Let the ramp bet nothing at poor counts.")
    ] = False,
    max_indices: Annotated[
        int | None, typer.Option(metavar="N", help="How many index plays to keep. Default: 20.")
    ] = None,
    unit: Annotated[
        str | None, typer.Option(metavar="MONEY", help="What one unit is worth. Default: 1.")
    ] = None,
    bankroll: Bankroll = None,
    hours: Annotated[
        str | None, typer.Option(metavar="N", help="The length of a trip, for its risk.")
    ] = None,
    rounds_per_hour: Annotated[str | None, typer.Option(metavar="N", help="Default: 100.")] = None,
    rounds: Rounds = "100M",
    seed: Seed = None,
    save_indices: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the index plays as CSV, for simulate --indices."),
    ] = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Make a whole game plan: chart, indices, ramp and risk."""
    settings: dict[str, Any] = {
        "system": counting_system(system),
        "spread": top_bet(spread),
        "rounds": whole_number(rounds, "--rounds"),
        "unit": amount(unit, "--unit"),
        "bankroll": amount(bankroll, "--bankroll"),
        "hours": amount(hours, "--hours"),
        "rounds_per_hour": amount(rounds_per_hour, "--rounds-per-hour"),
        **habits.counting,
    }
    rules = house.rules
    check_plot(plot)
    if save_indices:
        files.check_writable(save_indices)
    with server.connect() as client, progress("Planning") as report:
        run = client.plan(
            rules,
            seed=seed,
            max_indices=max_indices,
            sit_out=sit_out,
            other_players=habits.other_players,
            **settings,
        )
        with closing(run):
            for result in run:
                report(_STAGES.get(result.stage, "Planning"), result.progress)
    with warned(result, house):
        if as_json:
            print_json(result)
        else:
            _show(result)
    if save_indices:
        files.write(save_indices, result.index_csv.encode())
    if plot:
        _draw(plot, result, habits)


def _show(result: v1.PlanResponse) -> None:
    show_grid(result.chart)
    console.print()
    if result.index_plays:
        show_plays(result.index_plays)
    show_counts(result.by_count, result.by_running_count)
    ramp = ",".join(f"{step.count}:{step.units}" for step in result.ramp)
    show_figures(
        [
            ("Rules", result.rules_label),
            counted_by(result.system, result.by_running_count),
            ("Ramp", ramp if result.wins else f"{ramp}, as no ramp wins"),
            ("Rounds", f"{result.rounds:,} (seed {result.seed})"),
            ("Average bet", stake(result.average_bet, result.unit)),
            *_figures(result),
        ]
    )


def _figures(result: v1.PlanResponse) -> list[Figure]:
    """Return the plan's figures, with amounts in money. An undefined figure is left out."""
    win = estimate(result.win_per_hour, result.win_per_hour_error, sign="+")
    figures = [Figure("Win per hour", win, f", at {result.rounds_per_hour:g} rounds an hour")]
    if result.HasField("deviation_per_hour"):
        deviation = money(round(result.deviation_per_hour, 2 if result.unit < 10 else 0))
        figures.append(Figure("Spread per hour", deviation, ", as a standard deviation"))
    figures += worth(result)
    if result.HasField("bankroll_needed"):
        needed, error = result.bankroll_needed, result.bankroll_needed_error
        units = (
            f" ({estimate(needed, error, most_places=0)} units)" if result.unit != 1 else " units"
        )
        cost = estimate(needed * result.unit, error * result.unit, most_places=0)
        figures.append(Figure("Bankroll needed", cost, f"{units}, for a 5% risk of ruin"))
    figures += ruin(result, result.bankroll, result.unit)
    if result.HasField("trip_risk"):
        chance = risk(result.trip_risk, result.trip_risk_error)
        figures.append(Figure("Risk on the trip", chance, f" in {result.hours:g} hours"))
    return figures


def _draw(path: Path, result: v1.PlanResponse, habits: Habits) -> None:
    from croupier_cli.pictures.page import ResultsPage, draw_page

    outlook = Outlook(
        start=result.bankroll * result.unit,
        gain=result.win_per_hour,
        deviation=result.deviation_per_hour,
        steps=result.hours or _HOURS_DRAWN,
        step_name="hours",
        amount_name="units" if result.unit == 1 else "money",
    )
    bets = [step.units for step in result.ramp]
    setting = [
        system_name(result.system),
        f"bets of {min(bets)} to {max(bets)} units" if result.wins else "no ramp wins",
        *([f"a unit is {money(result.unit)}"] if result.unit != 1 else []),
        *habits.in_words,
        f"measured on {result.rounds:,} rounds (seed {result.seed})",
    ]
    page = ResultsPage(
        title=f"A plan for {result.rules_label}",
        setting=setting,
        headlines=_figures(result),
        by_count=result.by_count,
        count_name=count_name(result.by_running_count),
        plays=result.index_plays,
        outlook=outlook,
    )
    draw_page(path, page)
