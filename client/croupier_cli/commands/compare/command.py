"""`croupier compare`."""

import secrets
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import croupier
from croupier import v1
from croupier_cli.commands.compare.games import Game, games_of, locating_errors, varied
from croupier_cli.parsing.flags import AsJson, one_format
from croupier_cli.pictures import Plot, check_plot
from croupier_cli.planning import PlanFlags, make_plan
from croupier_cli.rendering.figures import system_name
from croupier_cli.rendering.output import (
    as_text,
    console,
    json_fields,
    note,
    print_columns,
    print_csv,
    print_json,
    progress,
    remarks,
    warn,
)
from croupier_cli.rendering.ranking import Ranking, rank
from croupier_cli.server import Server

_CSV_FIGURES = (
    *("win_per_hour", "win_per_hour_error", "deviation_per_hour", "score", "score_error"),
    *("n0", "risk_of_ruin", "risk_of_ruin_error", "least_bankroll", "ace_side_count"),
)


def compare(
    flags: PlanFlags,
    server: Server,
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A CSV file with a row for each game, headed by plan's flags or rules."
        ),
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=A,B,...",
            help="A flag or a rule, and its values: penetration=65%,75% or system=hi_lo,ko.",
        ),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the ranking as CSV.")] = False,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Plan several games and rank them. The flags apply to every game that doesn't change them."""
    # This module is slow to import, and other commands must not wait for it.
    from croupier_cli.commands.compare.games_file import read_games

    one_format(as_csv, as_json)
    shared = replace(flags, seed=secrets.randbits(32) if flags.seed is None else flags.seed)
    games = games_of(shared, [*([read_games(file)] if file else []), *map(varied, vary or ())])
    check_plot(plot)
    with server.connect() as client:
        if shared.ace_side_count:
            games = _side_counting_where_possible(client, games)
        plans = _make_plans(client, games)
    ranking, warnings = rank([game.name for game in games], plans), _warnings(games, plans)
    try:
        if as_json:
            _print_json(ranking, warnings)
        elif as_csv:
            _print_csv(ranking)
        else:
            _show(ranking)
    finally:  # Files are saved even if a closed pipe, as in `| head`, has stopped the printing.
        for warning in warnings:
            warn(warning)
        if plot:
            from croupier_cli.pictures.comparison import draw_comparison

            draw_comparison(plot, ranking)


def _first_reply(client: croupier.Client, game: Game) -> v1.PlanResponse:
    with locating_errors(game.place), closing(client.plan(**game.request)) as replies:
        return next(replies)


def _side_counting_where_possible(client: croupier.Client, games: list[Game]) -> list[Game]:
    """Take the side count from the games whose systems can't have one, unless that is all."""
    without = [game._replace(request=game.request | {"ace_side_count": False}) for game in games]
    can = [_first_reply(client, game).HasField("ace_side_count") for game in without]
    return [games[at] if can[at] or not any(can) else without[at] for at in range(len(games))]


def _make_plans(client: croupier.Client, games: Sequence[Game]) -> list[v1.PlanResponse]:
    # The server checks a request before its first reply. A mistake in the last game must not
    # cost the wait for all the others.
    for game in games:
        _first_reply(client, game)

    plans: list[v1.PlanResponse] = []
    with progress("Planning") as show:

        def report(_stage: str, share: float) -> None:
            show(label, (len(plans) + share) / len(games))

        for number, game in enumerate(games, start=1):
            label = f"Planning game {number} of {len(games)}"
            if not remarks.is_terminal:
                note(f"{label}: {game.name}")
            with locating_errors(game.place):
                plans.append(make_plan(client, game.request, report))
    return plans


def _warnings(games: Sequence[Game], plans: Sequence[v1.PlanResponse]) -> list[str]:
    """Return each warning once, with the names of its games unless it applies to them all."""
    names: dict[str, list[str]] = {}
    for game, plan in zip(games, plans, strict=True):
        for warning in plan.warnings:
            names.setdefault(warning, []).append(game.name)
    return [
        warning if len(some) == len(games) else f"For {'; '.join(some)}: {warning}"
        for warning, some in names.items()
    ]


def _show(ranking: Ranking) -> None:
    width = len(str(len(ranking.games)))
    names = [f"{game.rank:>{width}}  {as_text(game.name)}" for game in ranking.games]
    columns = {f"{'':{width}}  Game": names, **ranking.columns}
    print_columns(list(columns), zip(*columns.values(), strict=True), figures=True)
    console.print()
    for line in (*ranking.conclusions, *ranking.setting):
        console.print(as_text(line))


def _print_json(ranking: Ranking, warnings: list[str]) -> None:
    games = [
        {"rank": game.rank, "name": game.name, "within_error_of": game.close_to}
        | {"plan": json_fields(game.plan)}
        for game in ranking.games
    ]
    ranked_by = "win_per_hour" if ranking.by_win else "score"
    print_json(ranked_by=ranked_by, games=games, warnings=warnings)


def _print_csv(ranking: Ranking) -> None:
    headings = ("rank", "name", "rules", "system", "least_bet", "top_bet", *_CSV_FIGURES)
    rows = []
    for game in ranking.games:
        plan, bets = game.plan, [step.units * game.plan.chip for step in game.plan.ramp]
        given = {field.name: value for field, value in plan.ListFields()}
        rows.append(
            [game.rank, game.name, plan.rules_label, system_name(plan.system), min(bets), max(bets)]
            + [given.get(name, "") for name in _CSV_FIGURES]
            + [" ".join(map(str, game.close_to)), plan.seed]
        )
    print_csv((*headings, "within_error_of", "seed"), rows)
