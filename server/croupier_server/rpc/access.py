"""Who is calling. Once a database has had a key, every call needs a live one."""

import hmac

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store import owners
from croupier_server.store.backends import key_sql
from croupier_server.store.backends.rows import ApiKey, Owner
from croupier_server.store.owners import DEFAULT_OWNER
from croupier_server.store.store import Store

ANYONE = Owner(DEFAULT_OWNER)

_STRANGERS = ""
"""Callers with unknown keys share one owner's turns at the database."""


def unauthenticated() -> Refusal:
    return Refusal(
        Reason.UNAUTHENTICATED,
        "This server needs a live API key; send one in the header 'authorization: Bearer KEY'.",
    )


def bearer_key(authorization: str) -> str:
    scheme, _, key = authorization.partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


class Keyring:
    """A copy of the stored keys, which the server refreshes twice a second."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[str, ApiKey] = {}
        self.required = False

    async def refresh(self) -> None:
        keys = await key_sql.keys(self._store.database)
        # The copy is added to, not replaced, since `learn` may have found a newer key meanwhile.
        self._keys |= {key.id: key for key in keys}
        self.required = self.required or bool(keys)

    async def learn(self, presented: str) -> None:
        """Look up a key that is not in the copy, since it may have been made a moment ago."""
        key_id = owners.key_id(presented)
        if key_id and key_id not in self._keys:
            with self._store.counted(_STRANGERS, is_change=False):
                for key in await key_sql.keys(self._store.reader(_STRANGERS), key_id):
                    self._keys[key.id], self.required = key, True

    def owner(self, presented: str) -> Owner | None:
        if not self.required:
            return ANYONE
        key = self._keys.get(owners.key_id(presented))
        if key and hmac.compare_digest(key.digest, owners.key_digest(presented)):
            return None if key.revoked else key.owner
        return None
