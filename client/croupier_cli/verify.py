"""`croupier verify`."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

import croupier
from croupier import v1
from croupier.fairness import DealReport, History, ShoeReport, dump_history, load_history
from croupier_cli.options import AsJson
from croupier_cli.output import as_text, console
from croupier_cli.server import Server, looks_like_id, table_named
from croupier_cli.typed import bad_flag


def verify(
    server: Server,
    history: Annotated[
        str, typer.Argument(metavar="[FILE]", help="A saved history, checked with no server.")
    ] = "",
    table: Annotated[str, typer.Option(metavar="ID", help="Check this table instead.")] = "",
    game: Annotated[str, typer.Option(metavar="ID", help="Check this game instead.")] = "",
    viewer: Annotated[
        str, typer.Option(metavar="PLAYER", help="Whose side of the game. Default: a spectator's.")
    ] = "",
    commitments: Annotated[
        list[str] | None, typer.Option("--commitment", metavar="HEX", help="One that you saved.")
    ] = None,
    seeds: Annotated[
        list[str] | None, typer.Option("--seed", metavar="TEXT", help="One that you added.")
    ] = None,
    retire: Annotated[
        bool, typer.Option("--retire", help="First end the table's shoe, so that it is revealed.")
    ] = False,
    save: Annotated[Path | None, typer.Option(help="Write the history to this new file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check that a table or a game dealt the cards it committed to, and a table paid correctly."""
    if sum(map(bool, (history, table, game))) != 1:
        raise bad_flag("Give either a saved history's file, or --table, or --game.")
    if looks_like_id(history) and not Path(history).exists():
        table = history
    if retire and not table:
        raise bad_flag("--retire is for a live table; give --table.")
    if viewer and not game:
        raise bad_flag("--viewer is for a live game; give --game.")
    if game:
        events, last_event = _fetch_game(server, game, viewer)
    else:
        events, last_event = _fetch_table(server, table, retire) if table else _read(Path(history))
    if save:
        _write(save, dump_history(events))
    of_game = bool(events) and isinstance(events[0], v1.GameEvent)
    listed = "deals" if of_game else "shoes"
    try:
        reports = croupier.verify(
            events, commitments=commitments or (), seeds=seeds or (), last_event=last_event
        )
    except croupier.VerificationError as error:
        if as_json:
            print(json.dumps({"ok": False, "problem": str(error), listed: []}, indent=2))
        raise croupier.VerificationError(f"Verification failed. {error}") from None
    if as_json:
        payouts = {} if of_game else _payout_fields(reports)
        found = {"ok": True, **payouts, listed: list(map(dataclasses.asdict, reports))}
        print(json.dumps(found, indent=2))
    else:
        (_print_deals if of_game else _print_shoes)(reports)


def _print_shoes(shoes: list[ShoeReport]) -> None:
    for shoe in shoes:
        console.print(f"Shoe {shoe.number} ({as_text(shoe.commitment[:12])}): {_finding(shoe)}")
    console.print(summary(shoes))
    if shoes and shoes[0].payouts_checked:
        console.print("Payouts were checked: every decision, payout and balance follows the rules.")
    else:
        console.print(f"Payouts were not checked. {_payout_fields(shoes)['payouts_caveat']}")


def _payout_fields(shoes: list[ShoeReport]) -> dict[str, bool | str]:
    """Payouts are checked for a whole history, so every shoe's report says the same."""
    caveat = shoes[0].payouts_caveat if shoes else "The history ends before its first shoe."
    return {"payouts_checked": not caveat, "payouts_caveat": caveat}


def _print_deals(deals: list[DealReport]) -> None:
    for deal in deals:
        console.print(f"Deal {deal.number} ({as_text(deal.commitment[:12])}): {_state(deal)}")
    if verified := sum(deal.verified for deal in deals):
        count = f"{verified} deals" if verified > 1 else "1 deal"
        console.print(f"Verified {count}: every card shown and random pick was as committed.")
    else:
        console.print("Nothing to verify yet: a deal is revealed by a new deal, or on deletion.")


def _state(deal: DealReport) -> str:
    if not deal.started:
        return "not started"
    state = "its secret was withheld" if deal.withheld else "not revealed yet"
    if deal.verified:
        state = f"verified, {deal.cards:,} card{'s' * (deal.cards != 1)} shown"
    marks = {"stacked": deal.stacked, "no player seeds": not deal.seeds}
    return ", ".join([state, *(mark for mark, on in marks.items() if on)])


def summary(shoes: list[ShoeReport]) -> str:
    used = [shoe for shoe in shoes if shoe.verified and shoe.cards]
    if not used:
        return "Nothing to verify yet: a shoe is revealed when it ends, or with --retire."
    count = f"{len(used)} shoes" if len(used) > 1 else "1 shoe"
    return f"Verified {count}: all {sum(shoe.cards for shoe in used):,} cards were as committed."


def _finding(shoe: ShoeReport) -> str:
    if not shoe.cards:
        return "dealt no cards"
    marks = {
        "stacked": shoe.stacked,
        "seeded by the table's creator": shoe.caller_seeded,
        "no player seeds": not shoe.seeds,
    }
    state = "verified" if shoe.verified else "not revealed yet"
    return ", ".join([state, f"{shoe.cards} cards", *(mark for mark, on in marks.items() if on)])


def _fetch_table(server: Server, name: str, retire: bool) -> History:
    with server.connect(for_a_table=True) as client:
        table = table_named(client, name)
        try:
            last_event = (table.retire_shoe() if retire else table.get()).last_event
        except croupier.NotFoundError:
            last_event = 0  # A deleted table's events can be read for another day.
        return History(list(table.events()), last_event)


def _fetch_game(server: Server, name: str, viewer: str) -> History:
    with server.connect(for_a_table=True) as client:
        try:
            game = client.find_game(name)
        except croupier.NotFoundError:
            if not looks_like_id(name):
                raise
            game = client.game(name)
        try:
            last_event = game.get().last_event
        except croupier.NotFoundError:
            last_event = 0  # A deleted game's events can be read for another day.
        return History(list(game.events(viewer=viewer)), last_event)


def _read(path: Path) -> History:
    try:
        return load_history(path.read_bytes())
    except OSError as error:
        raise bad_flag(f"Cannot read {path}: {error.strerror}.") from None


def _write(path: Path, text: str) -> None:
    """An earlier history is evidence, so it is never overwritten."""
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise bad_flag(f"Cannot write {path}: {error.strerror}.") from None
