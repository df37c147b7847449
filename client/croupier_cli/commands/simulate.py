"""`croupier simulate`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

import croupier
from croupier import v1
from croupier_cli.parsing.counting import bet_ramp, counting_system, index_play
from croupier_cli.parsing.flags import (
    AsJson,
    Codes,
    Indices,
    MoneyFlags,
    PlayerFlags,
    Rounds,
    RuleFlags,
    Seed,
    System,
    one_format,
)
from croupier_cli.parsing.numbers import whole_number
from croupier_cli.parsing.settings import pairs
from croupier_cli.pictures import Plot, check_plot
from croupier_cli.rendering.figures import (
    Figure,
    captions,
    counted_by,
    n0_and_score,
    time_played,
    win_and_risk,
)
from croupier_cli.rendering.output import console, print_csv, print_json, progress, remarks
from croupier_cli.rendering.results import needs, show_counts, show_figures, show_plays, warned
from croupier_cli.server import Server

_COLUMNS = ("count", "rounds", "frequency", "units", "spots", "expected_return", "mean_square")


def simulate(
    house: RuleFlags,
    stakes: MoneyFlags,
    habits: PlayerFlags,
    server: Server,
    rounds: Rounds = "100M",
    seed: Seed = None,
    chart: Annotated[Path | None, typer.Option(help="Play this chart, not the best.")] = None,
    codes: Codes = None,
    system: System = None,
    ramp: Annotated[
        str,
        typer.Option(
            metavar="COUNT:UNITS,...",
            help="Bets by count, such as 0:1,2:4,4:8, or '$10,$25,$75' from a count of 0. "
            "0 sits out.",
        ),
    ] = "",
    illustrious_18: Annotated[
        bool, typer.Option("--illustrious-18", help="Use the built-in Hi-Lo index plays.")
    ] = False,
    indices: Indices = None,
    index_plays: Annotated[
        list[str] | None,
        typer.Option(
            "--index-play",
            metavar="HAND:UP:INDEX:ABOVE:BELOW",
            help="A play by count, such as 16:T:0:stand:hit.",
        ),
    ] = None,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print a row of CSV for each count.")
    ] = False,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Play many rounds through real shoes, counting cards if you like."""
    one_format(as_csv, as_json)
    rules, total = house.analysis_rules, whole_number(rounds, "--rounds")
    meanings, amounts = pairs(codes, "--code", "B=Ds"), stakes.amounts
    steps, chip = bet_ramp(ramp, amounts.get("chip"))
    if chip:
        amounts["chip"] = chip
    counting = None
    if system or ramp or illustrious_18 or indices or index_plays or habits.counting:
        counting = croupier.counting(
            counting_system(system),
            ramp=steps,
            illustrious_18=illustrious_18,
            index_plays=[index_play(text) for text in index_plays or ()],
            index_file=indices,
            **habits.counting,
        )
    check_plot(plot)
    with server.connect() as client, progress("Simulating") as report:
        run = client.simulate(
            rules,
            total,
            seed=seed,
            chart=chart,
            codes=meanings,
            counting=counting,
            other_players=habits.other_players,
            with_forecast=bool(plot),
            **amounts,
        )
        with closing(run):
            for result in run:
                report("Simulating", result.rounds / total)
    counted = counting.system if counting else v1.CountingSystem()
    in_money = bool(amounts)
    try:
        with warned(result, needs("--code", codes, "--chart", chart)):
            if as_json:
                print_json(result)
            else:
                words = remarks if as_csv else console
                if result.index_plays:
                    show_plays(result.index_plays, to=words)
                (_print_rows if as_csv else show_counts)(result)
                show_figures(_summary(result, counted, in_money), words)
    finally:  # Files are saved even if a closed pipe, as in `| head`, has stopped the printing.
        if plot:
            played = [*captions(counted, result), *habits.in_words]
            _draw(plot, result, in_money, played + ([f"chart {chart.name}"] if chart else []))


def _print_rows(result: v1.SimulateResponse) -> None:
    """Print a row for each count, with the rules and seed so that runs' files can be joined."""
    rows = [
        [
            *(getattr(row, column) for column in _COLUMNS),
            row.standard_error if row.HasField("standard_error") else None,
            result.rules_label,
            result.seed,
        ]
        for row in result.by_count
    ]
    print_csv([*_COLUMNS, "standard_error", "rules", "seed"], rows)


def _summary(
    result: v1.SimulateResponse, system: v1.CountingSystem, in_money: bool
) -> list[Figure]:
    rates = f"{result.win_rate:.2%}, {result.push_rate:.2%}, {result.loss_rate:.2%}"
    needs_saying = result.by_running_count or result.HasField("ace_side_count")
    return [
        Figure("Rules", result.rules_label),
        *([counted_by(system, result)] if needs_saying else []),
        Figure("Rounds", f"{result.rounds:,} (seed {result.seed})"),
        *time_played(result),
        *_returns(result),
        *([Figure("Win, push, loss", rates)] if result.HasField("win_rate") else []),
        *(win_and_risk(result) if in_money else n0_and_score(result)),
    ]


def _returns(result: v1.SimulateResponse) -> list[Figure]:
    """A figure is left out when the run does not define it."""
    figures = []
    if result.HasField("standard_error"):
        per_round = f"{result.expected_return:+.5f} ± {result.standard_error:.5f}"
        figures.append(Figure("Return per round", per_round, " units"))
    if result.HasField("return_per_unit_error"):
        per_unit = f"{result.return_per_unit:+.3%} ± {result.return_per_unit_error:.3%}"
        figures.append(Figure("Return per unit bet", per_unit))
    figures.append(Figure("Average bet", f"{result.average_bet:.3f}", " units"))
    if result.HasField("standard_deviation"):
        deviation = f"{result.standard_deviation:.3f}"
        figures.append(Figure("Standard deviation", deviation, " units per round"))
    return figures


def _draw(path: Path, result: v1.SimulateResponse, in_money: bool, played: list[str]) -> None:
    from croupier_cli.pictures.page import draw_page

    title = f"A simulation of {result.rules_label}"
    setting = [*played, f"{result.rounds:,} rounds (seed {result.seed})"]
    headlines = win_and_risk(result) if in_money else [*_returns(result), *n0_and_score(result)]
    draw_page(path, result, title, setting, headlines, hourly=in_money)
