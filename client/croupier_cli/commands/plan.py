"""`croupier plan`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier import v1
from croupier_cli import files
from croupier_cli.parsing.flags import AsJson, PlayerFlags
from croupier_cli.pictures import Card, Plot, check_plot
from croupier_cli.planning import PlanFlags, make_plan, plan_request
from croupier_cli.rendering.figures import (
    bets_in_money,
    captions,
    counted_by,
    money,
    stake,
    time_played,
    win_and_risk,
)
from croupier_cli.rendering.output import console, print_json, progress
from croupier_cli.rendering.results import show_counts, show_figures, show_grid, show_plays, warned
from croupier_cli.server import Server


def plan(
    flags: PlanFlags,
    server: Server,
    save_indices: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the index plays as CSV, for simulate --indices."),
    ] = None,
    plot: Plot = None,
    card: Card = None,
    as_json: AsJson = False,
) -> None:
    """Make a whole game plan: chart, indices, bets and risk."""
    request = plan_request(flags)
    check_plot(plot)
    check_plot(card, "--card")
    if save_indices:
        files.check_writable(save_indices)
    with server.connect() as client, progress("Planning") as report:
        result = make_plan(client, request | {"with_forecast": bool(plot)}, report)
    try:
        with warned(result):
            if as_json:
                print_json(result)
            else:
                _show(result)
    finally:  # Files are saved even if a closed pipe, as in `| head`, has stopped the printing.
        if save_indices:
            files.write(save_indices, result.index_csv.encode())
        if plot:
            _draw(plot, result, flags)
        if card:
            from croupier_cli.pictures.plan_card import draw_plan_card

            draw_plan_card(card, result)


def _show(result: v1.PlanResponse) -> None:
    ramp = ",".join(f"{step.count}:{step.units}" for step in result.ramp)
    units = " (in units)" if result.chip == 1 else ""
    show_figures(
        [
            ("Bets", bets_in_money(result.ramp, result.chip), units),
            *win_and_risk(result),
            *time_played(result),
            ("Average bet", stake(result.average_bet, result.chip)),
            ("Rules", result.rules_label),
            counted_by(result.system, result),
            ("Ramp", ramp if result.wins else f"{ramp}, as no ramp wins"),
            ("Rounds", f"{result.rounds:,} (seed {result.seed})"),
        ]
    )
    console.print()
    if result.index_plays:
        show_plays(result.index_plays)
    show_grid(result.chart)
    console.print()
    show_counts(result)
    console.print(
        "To practise this plan, add --json > plan.json, and run croupier drill plan.json."
    )


def _draw(path: Path, result: v1.PlanResponse, habits: PlayerFlags) -> None:
    from croupier_cli.pictures.page import draw_page

    bets = [money(step.units * result.chip) for step in result.ramp]
    units = " units" if result.chip == 1 else ""
    setting = [
        *captions(result.system, result),
        f"bets of {bets[0]} to {bets[-1]}{units}" if result.wins else "no ramp wins",
        *habits.in_words,
        f"measured on {result.rounds:,} rounds (seed {result.seed})",
    ]
    draw_page(path, result, f"A plan for {result.rules_label}", setting, win_and_risk(result))
