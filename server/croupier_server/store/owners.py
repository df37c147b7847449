"""Owners, their quotas, and their API keys, of which only digests are stored."""

import hashlib
import re
import secrets
from dataclasses import astuple, dataclass

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import check_name
from croupier_server.store.database import Database, Queries, now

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


async def add_key(database: Database, owner: str) -> str:
    if not owner:
        raise Refusal(Reason.INVALID_REQUEST, "Give the key an owner.")
    check_name("an owner's name", owner)
    await database.execute(
        "INSERT INTO owners VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", owner, *astuple(Quotas())
    )
    key = f"croupier_{secrets.token_hex(6)}_{secrets.token_hex(32)}"
    await database.execute(
        "INSERT INTO api_keys VALUES (?, ?, ?, ?, NULL)", key_id(key), owner, key_digest(key), now()
    )
    return key


async def revoke_key(database: Database, key_or_id: str) -> None:
    """The row stays, so that revoking the last key shuts the server rather than opening it."""
    wanted = key_id(key_or_id)
    if not await database.execute("UPDATE api_keys SET revoked = ? WHERE id = ?", now(), wanted):
        raise Refusal(Reason.INVALID_REQUEST, f"No key has the id {quote(wanted)}; list the keys.")


async def set_quotas(
    database: Database, owner: str, things: int | None, streams: int | None, analyses: int | None
) -> Quotas:
    """Change the quotas that are given, and return them all."""
    if not await database.execute(
        "UPDATE owners SET max_things = coalesce(?, max_things), "
        "max_streams = coalesce(?, max_streams), max_analyses = coalesce(?, max_analyses) "
        "WHERE name = ?",
        *(things, streams, analyses, owner),
    ):
        raise Refusal(Reason.INVALID_REQUEST, f"There is no owner {quote(owner)}; add a key first.")
    (row,) = await database.query(
        "SELECT max_things, max_streams, max_analyses FROM owners WHERE name = ?", owner
    )
    return Quotas(*row)


async def all_keys(database: Queries, only_id: str = "") -> list[ApiKey]:
    rows = await database.query(
        "SELECT id, digest, created, revoked, name, max_things, max_streams, max_analyses "
        "FROM api_keys JOIN owners ON owner = name WHERE ? IN ('', id) ORDER BY name, created",
        only_id,
    )
    return [
        ApiKey(key, Owner(name, Quotas(*quotas)), digest, created, revoked is not None)
        for key, digest, created, revoked, name, *quotas in rows
    ]
