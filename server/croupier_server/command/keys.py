"""`croupier-server keys`: API keys, and the quotas of their owners."""

import sys
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from croupier_server.command.options import Database, in_database
from croupier_server.store import owners
from croupier_server.store.backends import key_sql
from croupier_server.store.backends.rows import Quotas

_LONGEST_FILE = 4096

app = typer.Typer(help="Manage API keys. Running servers follow within a second.")

OwnerName = Annotated[str, typer.Argument(help="Keys with one owner see the same things.")]


def _quota(help: str) -> Any:
    return typer.Option(min=0, max=10**12, help=help)


@app.command()
def add(
    context: typer.Context,
    owner: OwnerName,
    from_file: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(
            metavar="FILE", help="Register the key in this file, or - for standard input."
        ),
    ] = None,
    database: Database = None,
) -> None:
    """Make a key and print it, or register one. From the first key on, every call needs one."""
    if from_file:
        key = from_file.read(_LONGEST_FILE).decode("utf-8-sig", "replace").strip()
    else:
        key = owners.new_key()
    in_database(context, database, lambda db: owners.add_key(db, owner, key))
    if from_file:
        print(f"Registered {owners.key_id(key)}")
    else:
        print(key)
        print("Save this key now: only its hash is stored.", file=sys.stderr)


@app.command("list")
def list_keys(context: typer.Context, database: Database = None) -> None:
    """List the keys by id, with their owners and quotas."""
    for key in in_database(context, database, key_sql.keys):
        made = datetime.fromtimestamp(key.created / 1000, UTC).date()
        state = "revoked" if key.revoked else "live"
        print(f"{key.id}  {made}  {state:7}  {key.owner.name}  {_described(key.owner.quotas)}")


@app.command()
def revoke(
    context: typer.Context,
    key_id: Annotated[str, typer.Argument(help="The key's id, or the whole key.")],
    database: Database = None,
) -> None:
    """Stop a key from working, and end its streams. Its owner's things stay."""
    revoked = in_database(context, database, lambda db: owners.revoke_key(db, key_id))
    print(f"Revoked {revoked}")


@app.command()
def quota(
    context: typer.Context,
    owner: OwnerName,
    things: Annotated[int | None, _quota("Stored decks, hands, tables and games.")] = None,
    streams: Annotated[int | None, _quota("Streams open at once, on each server.")] = None,
    analyses: Annotated[int | None, _quota("Analyses at once, on each server.")] = None,
    database: Database = None,
) -> None:
    """Show or change an owner's quotas."""
    given = {"things": things, "streams": streams, "analyses": analyses}
    quotas = in_database(context, database, lambda db: key_sql.set_quotas(db, owner, **given))
    print(f"{owner}  {_described(quotas)}")


def _described(quotas: Quotas | None) -> str:
    return " ".join(f"{name}={n}" for name, n in quotas._asdict().items()) if quotas else ""
