"""What several commands print: their rules and warnings, charts, and tables by count."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from google.protobuf.internal.containers import RepeatedScalarFieldContainer
from rich.console import Console
from rich.text import Text

from croupier import v1
from croupier_cli.rendering.figures import Run, count_name, money, play_parts, surrender_note
from croupier_cli.rendering.output import console, grid, warn

_ROUNDING = 1e-9
_STYLES = {
    "H": "black on white",
    "S": "black on yellow",
    "D": "black on green",
    "P": "black on cyan",
    "U": "black on magenta",
}
_LEGEND = "H hit, S stand, D double, P split, U surrender. A small letter is the fallback."


class Result(Protocol):
    @property
    def warnings(self) -> RepeatedScalarFieldContainer[str]: ...


@contextmanager
def warned(result: Result, more: Iterable[str] = ()) -> Iterator[None]:
    """Print the result's warnings after this block prints it, so that they don't scroll away.

    The terminal's own warnings are first added to the result, so that JSON output has them too.
    """
    result.warnings.extend(more)
    try:
        yield
    finally:  # Warnings go to standard error, which outlasts a closed pipe such as `| head`.
        for warning in result.warnings:
            warn(warning)


def needs(flag: str, given: object, other: str, other_given: object) -> list[str]:
    """Return a warning if `flag` was given without `other`, on which it depends."""
    return [f"{flag} has no effect without {other}."] if given and not other_given else []


def show_rules(label: str, to: Console = console) -> None:
    to.print(f"Rules: {label}")


def show_figures(figures: Iterable[tuple[str, ...]], to: Console = console) -> None:
    for label, *words in figures:
        if any(words):
            to.print(f"{label:21}{''.join(words)}")


def show_counts(run: Run) -> None:
    """Print the results by count. Bets are in money."""
    if not run.by_count:
        console.print("No shoe reached the count to enter at.\n")
        return
    table = grid("Count", "Share of rounds", "Bet", "Return per unit", "Standard error")
    for row in run.by_count:
        error = f"{row.standard_error:.3%}" if row.HasField("standard_error") else ""
        each = money(row.units * run.chip)
        bet = f"{row.spots} × {each}" if row.spots > 1 else each
        figures = (f"{row.frequency:.2%}", bet, f"{row.expected_return:+.3%}", error)
        table.add_row(f"{row.count:+d}", *figures)
    console.print(table)
    notes = [
        f"By {count_name(run.by_running_count)}.",
        "The first and last rows include the counts beyond them.",
    ]
    if (left_out := 1 - sum(row.frequency for row in run.by_count)) > _ROUNDING:
        notes.append(f"The other {left_out:.1%} of rounds go in watching or changing tables.")
    console.print(" ".join(notes) + "\n", style="dim")


def show_plays(plays: Sequence[v1.IndexPlay], spread: int = 0, to: Console = console) -> None:
    """Print index plays, with their gains if Croupier worked the plays out."""
    has_gains = all(play.HasField("gain") for play in plays)
    table = grid("Hand", "Index", "At or above", "Below", *(["Gain"] if has_gains else []))
    for play in plays:
        hand, *parts = play_parts(play)
        hand += ", if not surrendered" * play.after_surrender
        table.add_row(hand, *parts, *([f"{play.gain:.4f}"] if has_gains else []))
    if note := surrender_note(plays):
        to.print(note, style="bold")
    to.print(table)
    if has_gains:
        bets = f", betting 1 to {spread}" if spread else ""
        to.print(f"A gain is roughly the units added in 100 rounds{bets}.", style="dim")
    to.print()


def show_grid(shown: v1.Chart, differences: Sequence[v1.ChartDifference] = ()) -> None:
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
