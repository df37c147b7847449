"""Owners, their quotas, and their API keys, of which only digests are stored."""

import hashlib
import re
import secrets
from dataclasses import astuple, dataclass, replace

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import check_name
from croupier_server.store.interface import Session, now

DEFAULT_OWNER = "default"
"""Owns whatever is created while the database has no keys."""

KEY_ID = re.compile("[0-9a-f]{12}")


@dataclass(frozen=True, slots=True)
class Quotas:
    things: int = 10_000
    streams: int = 100
    analyses: int = 4


@dataclass(frozen=True, slots=True)
class Owner:
    name: str
    quotas: Quotas | None = None


@dataclass(frozen=True, slots=True)
class ApiKey:
    id: str
    owner: Owner
    digest: bytes
    created: int
    revoked: bool


def key_id(key: str) -> str:
    """A key is `croupier_ID_SECRET`. The id finds it, and is no secret."""
    return key.removeprefix("croupier_").partition("_")[0]


def key_digest(key: str) -> bytes:
    # A key has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="replace")).digest()


def add_key(session: Session, owner: str) -> str:
    if not owner:
        raise Refusal(Reason.INVALID_REQUEST, "Give the key an owner.")
    check_name("an owner's name", owner)
    session.execute(
        "INSERT INTO owners VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", (owner, *astuple(Quotas()))
    )
    key = f"croupier_{secrets.token_hex(6)}_{secrets.token_hex(32)}"
    session.execute(
        "INSERT INTO api_keys VALUES (?, ?, ?, ?, NULL)",
        (key_id(key), owner, key_digest(key), now()),
    )
    return key


def revoke_key(session: Session, key_or_id: str) -> None:
    """The row stays, so that revoking the last key shuts the server rather than opening it."""
    wanted = key_id(key_or_id)
    if not session.execute(
        "UPDATE api_keys SET revoked = ? WHERE id = ?", (now(), wanted)
    ).rowcount:
        raise Refusal(Reason.INVALID_REQUEST, f"No key has the id {quote(wanted)}; list the keys.")


def set_quotas(session: Session, owner: str, changes: dict[str, int]) -> Quotas:
    row = session.execute(
        "SELECT max_things, max_streams, max_analyses FROM owners WHERE name = ?"
        + session.for_update,
        (owner,),
    ).fetchone()
    if row is None:
        raise Refusal(Reason.INVALID_REQUEST, f"There is no owner {quote(owner)}; add a key first.")
    quotas = replace(Quotas(*row), **changes)
    session.execute(
        "UPDATE owners SET max_things = ?, max_streams = ?, max_analyses = ? WHERE name = ?",
        (*astuple(quotas), owner),
    )
    return quotas


def all_keys(session: Session, only_id: str = "") -> list[ApiKey]:
    rows = session.execute(
        "SELECT id, digest, created, revoked, name, max_things, max_streams, max_analyses "
        "FROM api_keys JOIN owners ON owner = name WHERE ? IN ('', id) ORDER BY name, created",
        (only_id,),
    ).fetchall()
    return [
        ApiKey(key, Owner(name, Quotas(*quotas)), digest, created, revoked is not None)
        for key, digest, created, revoked, name, *quotas in rows
    ]
