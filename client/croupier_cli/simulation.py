"""`croupier simulate`."""

import re
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

import croupier
from croupier import v1
from croupier_cli.options import AsJson, Codes, House, System, bad_flag, counting_system, pairs
from croupier_cli.output import console, grid, print_json, remarks
from croupier_cli.server import Server

_ROUNDS = re.compile(r"([0-9]+(?:\.[0-9]+)?(?:e[0-9]{1,2})?)([kmb]?)")
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_STEP = re.compile(r"([+-]?[0-9]{1,9}):([0-9]{1,9})")
_LOWEST_COUNT = -100
_INDEX_PLAY = re.compile(r"([^:]+):([^:]+):([+-]?[0-9]{1,9}):([^:]+):([^:]+)")


def simulate(
    house: House,
    server: Server,
    rounds: Annotated[str, typer.Option(metavar="N", help="Such as 5000, 1e8 or 100M.")] = "100M",
    seed: Annotated[int | None, typer.Option(min=0, help="Repeat a run.")] = None,
    chart: Annotated[Path | None, typer.Option(help="Play this CSV chart, not the best.")] = None,
    codes: Codes = None,
    system: System = None,
    ramp: Annotated[
        str,
        typer.Option(
            metavar="COUNT:UNITS,...", help="Bets by count, such as 0:1,2:4,4:8. 0 units sits out."
        ),
    ] = "",
    illustrious_18: Annotated[
        bool, typer.Option("--illustrious-18", help="Use the built-in Hi-Lo index plays.")
    ] = False,
    index_plays: Annotated[
        list[str] | None,
        typer.Option(
            "--index-play",
            metavar="HAND:UP:INDEX:ABOVE:BELOW",
            help="A play by count, such as 16:T:0:stand:hit.",
        ),
    ] = None,
    spots: Annotated[
        str,
        typer.Option(
            metavar="COUNT:SPOTS,...",
            help="Hands to play by count, such as 2:2,4:3, or a number alone for every count.",
        ),
    ] = "",
    other_players: Annotated[
        int, typer.Option(metavar="N", help="Players who act first, by basic strategy.")
    ] = 0,
    leave_at: Annotated[
        int | None, typer.Option(metavar="COUNT", help="Take a new shoe at or below this count.")
    ] = None,
    deck_estimate: Annotated[
        float | None,
        typer.Option(metavar="DECKS", help="Judge the unseen decks to the nearest 0.5, say."),
    ] = None,
    rounding: Annotated[
        str | None,
        typer.Option(
            metavar="HOW", help="Of the true count: floor (the default), truncate or nearest."
        ),
    ] = None,
    bankroll: Annotated[float | None, typer.Option(help="In units, for risk of ruin.")] = None,
    as_json: AsJson = False,
) -> None:
    """Play many rounds through real shoes, counting cards if you like."""
    rules, total, meanings = house.rules, _rounds(rounds), pairs(codes, "--code", "B=Ds")
    counting = None
    habits = (spots, leave_at is not None, deck_estimate, rounding)
    if system or ramp or illustrious_18 or index_plays or any(habits):
        counting = croupier.counting(
            counting_system(system),
            ramp=_steps(ramp, "--ramp like 0:1,2:4,4:8"),
            illustrious_18=illustrious_18,
            index_plays=map(_index_play, index_plays or ()),
            spots=_spots(spots),
            leave_at=leave_at,
            deck_estimate=deck_estimate,
            rounding=rounding or "floor",
        )
    bar = Progress(console=remarks, transient=True, disable=not remarks.is_terminal)
    with server.connect() as client, bar:
        task = bar.add_task("Simulating", total=None)
        run = client.simulate(
            rules,
            total,
            seed=seed,
            chart=chart,
            codes=meanings,
            counting=counting,
            bankroll=bankroll,
            other_players=other_players,
        )
        with closing(run):
            for result in run:
                bar.update(task, total=total, completed=result.rounds)
    if as_json:
        print_json(result)
    else:
        _show_counts(result)
        _show_summary(result)


def _rounds(text: str) -> int:
    match = _ROUNDS.fullmatch(re.sub("[_, ]", "", text.lower()))
    number = Decimal(match[1]) * _SCALES[match[2]] if match else None
    if number is None or number != int(number):
        raise bad_flag("Write --rounds as a whole number, like 5000, 1e8 or 100M.")
    return int(number)


def _steps(text: str, example: str) -> dict[int, int]:
    steps = [_STEP.fullmatch(piece) for piece in re.findall(r"[^\s,;]+", text)]
    by_count = {int(step[1]): int(step[2]) for step in steps if step}
    if len(by_count) < len(steps):
        raise bad_flag(f"Write {example}, with each count once.")
    return by_count


def _spots(text: str) -> dict[int, int]:
    always = text.strip().isdecimal()
    return _steps(f"{_LOWEST_COUNT}:{text.strip()}" if always else text, "--spots like 2:2,4:3")


def _index_play(text: str) -> v1.IndexPlay:
    if not (match := _INDEX_PLAY.fullmatch(text)):
        raise bad_flag("Write --index-play like 16:T:0:stand:hit.")
    return croupier.index_play(match[1], match[2], int(match[3]), match[4], match[5])


def _show_counts(result: v1.SimulateResponse) -> None:
    table = grid("Count", "Share of rounds", "Bet", "Return per unit", "Standard error")
    for row in result.by_count:
        error = f"{row.standard_error:.3%}" if row.HasField("standard_error") else ""
        bet = f"{row.spots} × {row.units}" if row.spots > 1 else str(row.units)
        figures = (f"{row.frequency:.2%}", bet, f"{row.expected_return:+.3%}", error)
        table.add_row(f"{row.count:+d}", *figures)
    console.print(table)
    console.print("The first and last rows include the counts beyond them.\n", style="dim")


def _show_summary(result: v1.SimulateResponse) -> None:
    """A line is left out when the run does not define one of its figures."""
    figures = {"expected_return": 0.0, "average_bet": 0.0, "seed": 0}
    figures |= {field.name: value for field, value in result.ListFields()}
    for label, form in (
        ("Rounds", "{rounds:,} (seed {seed})"),
        ("Return per round", "{expected_return:+.5f} ± {standard_error:.5f} units"),
        ("Return per unit bet", "{return_per_unit:+.3%} ± {return_per_unit_error:.3%}"),
        ("Average bet", "{average_bet:.3f} units"),
        ("Standard deviation", "{standard_deviation:.3f} units"),
        ("Win, push, loss", "{win_rate:.2%}, {push_rate:.2%}, {loss_rate:.2%}"),
        ("N0", "{n0:,.0f} rounds"),
        ("SCORE", "{score:.2f} ± {score_error:.2f}"),
        ("Risk of ruin", "{risk_of_ruin:.2%}"),
    ):
        if set(re.findall(r"\{(\w+)", form)) <= figures.keys():
            console.print(f"{label:21}{form.format(**figures)}")
