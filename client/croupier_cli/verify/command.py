"""The command's flags, and fetching what they name."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

import croupier
from croupier import v1
from croupier.fairness import History, dump_history, dump_proof
from croupier_cli.evidence import Subject, read_saved, save_new
from croupier_cli.options import AsJson
from croupier_cli.server import Server, game_named, looks_like_id, table_named
from croupier_cli.typed import bad_flag
from croupier_cli.verify.histories import check_history
from croupier_cli.verify.proofs import check_proof
from croupier_cli.verify.saved import Saved


def verify(
    server: Server,
    subject: Subject,
    saved: Saved,
    history: Annotated[
        str, typer.Argument(metavar="[FILE]", help="A saved history or proof, checked offline.")
    ] = "",
    deal: Annotated[
        int, typer.Option(metavar="N", help="Check only this deal's proof.", show_default=False)
    ] = 0,
    shoe: Annotated[
        int, typer.Option(metavar="N", help="Check only this shoe's proof.", show_default=False)
    ] = 0,
    retire: Annotated[
        bool, typer.Option("--retire", help="First end the table's shoe, so that it is revealed.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(help="Write the history or the proof to this new file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that a table or a game dealt the cards it committed to, and a table paid correctly."""
    if sum(map(bool, (history, subject.table, subject.game))) != 1:
        raise bad_flag("Give either a saved history or proof, or --table, or --game.")
    if looks_like_id(history) and not Path(history).exists():
        subject = dataclasses.replace(subject, table=history)
    subject.check_flags(
        for_table={"--retire": retire, "--shoe": shoe},
        for_game={"--viewer": subject.viewer, "--deal": deal},
    )

    def check(evidence: History | v1.SignedProof, game: croupier.Game | None = None) -> None:
        if save:
            save_new(save, _as_text(evidence))
        if isinstance(evidence, History):
            check_history(evidence, saved, subject.viewer, game, as_json)
        else:
            check_proof(evidence, saved, as_json)

    if not (subject.table or subject.game):
        check(read_saved(Path(history)))
        return
    with server.connect(for_a_table=True) as client:
        if (deal or shoe) and not saved.public_key:
            saved = dataclasses.replace(saved, public_key=client.public_key().hex())
        if subject.game:
            game, viewer = game_named(client, subject.game), subject.viewer
            if deal:
                check(game.proof(deal, viewer=viewer))
            else:
                last_event = _last_event(game)
                check(History(list(game.events(viewer=viewer)), last_event), game)
        else:
            table = table_named(client, subject.table)
            last_event = _last_event(table, retire)
            check(table.proof(shoe) if shoe else History(list(table.events()), last_event))


def _last_event(thing: croupier.Table | croupier.Game, retire: bool = False) -> int:
    try:
        if retire and isinstance(thing, croupier.Table):
            return thing.retire_shoe().last_event
        return thing.get().last_event
    except croupier.NotFoundError:
        return 0  # A deleted table's or game's events can be read for another day.


def _as_text(evidence: History | v1.SignedProof) -> str:
    return dump_history(evidence.events) if isinstance(evidence, History) else dump_proof(evidence)
