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

_OUR_KEY = re.compile("croupier_([0-9a-f]{12})_.*")
_ANY_KEY = re.compile("[!-~]{32,512}")
_FEWEST_CHARACTERS = 8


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
    """What finds a key, and is no secret. Empty for text that cannot be a key."""
    if ours := _OUR_KEY.fullmatch(key):
        return ours[1]
    return key_digest(key)[:6].hex() if _ANY_KEY.fullmatch(key) else ""


def new_key() -> str:
    return f"croupier_{secrets.token_hex(6)}_{secrets.token_hex(32)}"


def key_digest(key: str) -> bytes:
    # A key is long and random, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="replace")).digest()


async def add_key(database: Database, owner: str, key: str) -> None:
    """Adding an owner's live key again changes nothing, so a deployment may do so every time."""
    if not owner:
        raise Refusal(Reason.INVALID_REQUEST, "Give the key an owner.")
    check_name("an owner's name", owner)
    if not _ANY_KEY.fullmatch(key) or len(set(key)) < _FEWEST_CHARACTERS:
        raise Refusal(
            Reason.INVALID_REQUEST,
            "A key must be random, and have 32 to 512 ASCII characters with no spaces.",
        )
    await database.execute(
        "INSERT INTO owners VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", owner, *astuple(Quotas())
    )
    await database.execute(
        "INSERT INTO api_keys VALUES (?, ?, ?, ?, NULL) ON CONFLICT DO NOTHING",
        *(key_id(key), owner, key_digest(key), now()),
    )
    (stored,) = await all_keys(database, key_id(key))
    if (stored.owner.name, stored.digest, stored.revoked) != (owner, key_digest(key), False):
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"The key {stored.id} has been revoked, or is someone else's; make a new one.",
        )


async def revoke_key(database: Database, key_or_id: str) -> str:
    """The row stays, so that revoking the last key shuts the server rather than opening it."""
    wanted = key_id(key_or_id) or key_or_id.removeprefix("croupier_")
    if not await database.execute("UPDATE api_keys SET revoked = ? WHERE id = ?", now(), wanted):
        raise Refusal(Reason.INVALID_REQUEST, f"No key has the id {quote(wanted)}; list the keys.")
    return wanted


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
