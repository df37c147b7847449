"""`croupier chart`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from croupier import v1
from croupier_cli.options import AsJson, Codes, House, Shoe, bad_flag, numbers, pairs
from croupier_cli.output import console, grid, print_json, working
from croupier_cli.server import Server

_STYLES = {
    "H": "black on white",
    "S": "black on yellow",
    "D": "black on green",
    "P": "black on cyan",
    "U": "black on magenta",
}
_LEGEND = "H hit, S stand, D double, P split, U surrender. A small letter is the fallback."


def chart(
    house: House,
    server: Server,
    file: Annotated[
        Path | None, typer.Argument(help="Your own CSV chart, to compare with the best one.")
    ] = None,
    codes: Codes = None,
    shoe: Shoe = "",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the chart as CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show basic strategy, or what your own chart costs."""
    if as_csv and as_json:
        raise bad_flag("Choose either --csv or --json.")
    rules, counts, meanings = house.rules, numbers(shoe, "--shoe"), pairs(codes, "--code", "B=Ds")
    result: v1.Chart | v1.EvaluateChartResponse
    with server.connect() as client, working():
        if file is None:
            result = client.chart(rules, shoe=counts)
        elif as_csv:
            result = client.read_chart(file, codes=meanings)
        else:
            result = client.evaluate_chart(rules, file, codes=meanings, shoe=counts)
    if as_json:
        print_json(result)
    elif isinstance(result, v1.EvaluateChartResponse):
        _show_grid(result.chart, result.differences)
        _show_cost(result)
    elif as_csv:
        console.print(result.csv, end="")
    else:
        _show_grid(result, ())


def _show_grid(shown: v1.Chart, differences: Sequence[v1.ChartDifference]) -> None:
    marked = {(cell.hand, cell.up) for cell in differences}
    kind = v1.HAND_KIND_UNSPECIFIED
    for row in shown.rows:
        if row.kind != kind:
            gap, kind = "\n" if kind else "", row.kind
            console.print(
                gap + " " * 8 + "".join(f" {up:4}" for up in shown.up_cards), style="bold"
            )
        cells = [
            (f" {play + '*' * ((row.label, up) in marked):4}", _STYLES.get(play[:1], ""))
            for up, play in zip(shown.up_cards, row.plays, strict=True)
        ]
        console.print(Text.assemble(f"{row.label:8}", *cells))
    console.print(f"\n{_LEGEND}")


def _show_cost(result: v1.EvaluateChartResponse) -> None:
    console.print()
    if result.differences:
        table = grid("* Differs", "Against", "Yours", "Best")
        for cell in result.differences:
            table.add_row(cell.hand, cell.up, cell.play, cell.best_play)
        console.print(table)
    console.print(
        f"Your chart returns {result.expected_return:+.4%}, and basic strategy "
        f"{result.best_return:+.4%}: it costs {result.cost:.4%} of each bet."
    )
