"""`croupier chart`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from croupier import v1
from croupier_cli.parsing.flags import AsJson, Codes, RuleFlags, Shoe, one_format
from croupier_cli.parsing.numbers import whole_numbers
from croupier_cli.parsing.settings import pairs
from croupier_cli.pictures import Plot, check_plot
from croupier_cli.rendering.output import console, grid, json_fields, print_json, remarks, working
from croupier_cli.rendering.results import needs, show_grid, show_rules, warned
from croupier_cli.server import Server


def chart(
    house: RuleFlags,
    server: Server,
    file: Annotated[
        Path | None, typer.Argument(help="Your own chart, to compare with the best one.")
    ] = None,
    codes: Codes = None,
    shoe: Shoe = "",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the chart as CSV.")] = False,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Show basic strategy, or what your own chart costs."""
    one_format(as_csv, as_json)
    rules, counts = house.analysis_rules, whole_numbers(shoe, "--shoe")
    meanings = pairs(codes, "--code", "B=Ds")
    check_plot(plot)
    result: v1.GetChartResponse | v1.EvaluateChartResponse | v1.ReadChartResponse
    with server.connect() as client, working():
        if file is None:
            result = client.basic_strategy(rules, shoe=counts)
        elif as_csv:
            given = None if house == RuleFlags() else rules
            result = v1.ReadChartResponse(
                chart=client.read_chart(file, codes=meanings, rules=given)
            )
        else:
            result = client.evaluate_chart(
                rules, file, codes=meanings, shoe=counts, with_costs=True
            )
    try:
        if isinstance(result, v1.ReadChartResponse):
            console.print(result.chart.csv, end="")
        else:
            with warned(result, needs("--code", codes, "a chart's file", file)):
                _show(result, as_csv, as_json)
    finally:  # Files are saved even if a closed pipe, as in `| head`, has stopped the printing.
        if plot:
            _draw(plot, result, counts)


def _show(
    result: v1.GetChartResponse | v1.EvaluateChartResponse, as_csv: bool, as_json: bool
) -> None:
    if as_csv:
        console.print(result.chart.csv, end="")
        show_rules(result.rules_label, remarks)
    elif as_json and isinstance(result, v1.GetChartResponse):
        beside = json_fields(result)
        del beside["chart"]  # The chart's own fields go at the top level instead.
        print_json(result.chart, **beside)
    elif as_json:
        print_json(result)
    else:
        show_grid(result.chart, _differences(result))
        show_rules(result.rules_label)
        if isinstance(result, v1.EvaluateChartResponse):
            _show_cost(result)


def _draw(
    path: Path,
    result: v1.GetChartResponse | v1.EvaluateChartResponse | v1.ReadChartResponse,
    shoe: list[int],
) -> None:
    from croupier_cli.pictures.card import draw_card

    notes = []
    if not isinstance(result, v1.ReadChartResponse):
        notes.append(f"Rules: {result.rules_label}")
        notes += [f"Shoe, A to T: {', '.join(map(str, shoe))}"] if shoe else []
    if isinstance(result, v1.EvaluateChartResponse) and result.differences:
        notes.append(f"* Not basic strategy. In all, these cost {result.cost:.4%} of each bet.")
    title = "Basic strategy" if isinstance(result, v1.GetChartResponse) else "Your chart"
    marked = {(cell.hand, cell.up) for cell in _differences(result)}
    draw_card(path, result.chart, title, notes, marked)


def _differences(result: object) -> Sequence[v1.ChartDifference]:
    return result.differences if isinstance(result, v1.EvaluateChartResponse) else ()


def _show_cost(result: v1.EvaluateChartResponse) -> None:
    console.print()
    if result.differences:
        table = grid("* Differs", "Against", "Yours", "Best", "Cost")
        for cell in sorted(result.differences, key=lambda cell: -cell.cost):
            table.add_row(cell.hand, cell.up, cell.play, cell.best_play, f"{cell.cost:.4%}")
        console.print(table)
    console.print(
        f"Your chart returns {result.expected_return:+.4%}, and basic strategy "
        f"{result.best_return:+.4%}: it costs {result.cost:.4%} of each bet."
    )
