"""Who is calling. Once a database has had a key, every call needs a live one, or its token."""

import hmac
import os
from typing import NamedTuple

from croupier_server.auth import keys
from croupier_server.auth.revocations import Revocations
from croupier_server.auth.tokens import Token, TokenSigner, is_token
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.store.backends import key_sql, restore_sql, signing_sql
from croupier_server.store.backends.database import Queries
from croupier_server.store.backends.rows import ApiKey, Owner
from croupier_server.store.store import Store


class Identity(NamedTuple):
    """A caller is an owner's back end or, with a token, one of its players."""

    owner: Owner
    key_id: str = ""
    token: Token | None = None
    token_key: bytes = b""
    """The secret that vouched for the token: the signing key of that moment, and then its salt."""


ANYONE = Identity(Owner("default"))
"""This owner has whatever is created while the database has no keys."""

_STRANGERS = ""
"""Look-ups of unknown keys all count against the quota of this one owner."""


def unauthenticated(*, wants_token: bool) -> Refusal:
    message = (
        "This server needs a live API key; send one in the header 'authorization: Bearer KEY'."
    )
    if wants_token:
        message = (
            "This call needs a live player's token, and never a key; get one from the back end."
        )
    return Refusal(Reason.UNAUTHENTICATED, message)


def token_expired() -> Refusal:
    return Refusal(Reason.TOKEN_EXPIRED, "The token has expired; get a new one, and resume.")


class Keyring:
    """A copy of the stored keys and revocations, which the server refreshes twice a second."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[str, ApiKey] = {}
        self.required = False
        self._signer = TokenSigner(os.urandom(32))  # It accepts nothing until the first refresh.
        self.revocations = Revocations(store.database)

    async def refresh(self) -> None:
        stored = await key_sql.keys(self._store.database)
        # The copy is added to, not replaced, since `_look_up` may have found a newer key.
        self._keys |= {key.id: key for key in stored}
        self.required = self.required or bool(stored)
        await self.signer(self._store.database)
        await self.revocations.refresh()

    async def signer(self, db: Queries) -> TokenSigner:
        """Read the signing key afresh. A restore's salt ends the tokens from before it."""
        known = self._signer
        secret = (await signing_sql.current(db)).private_key + await restore_sql.token_salt(db)
        # A slow read must not put back a key that a quicker one has replaced meanwhile.
        if secret != known.signing_key and self._signer is known:
            self._signer = TokenSigner(secret)
        return self._signer

    async def authenticate(self, presented: str, *, needs_token: bool) -> Identity:
        identity = self.identity(presented)
        if not identity and await self._look_up(presented):
            identity = self.identity(presented)
        if not identity or (needs_token and not identity.token):
            wants_token = needs_token or is_token(presented)
            if wants_token or self.required:
                raise unauthenticated(wants_token=wants_token)
            raise Refusal(  # Whoever sends a key believes that the server is protected.
                Reason.UNAUTHENTICATED,
                "A key was sent, but this server has no API keys, so anyone can call it; run "
                "'croupier-server keys add' with the server's own --database, or send no key.",
            )
        if identity.token and identity.token.seconds_left <= 0:
            raise token_expired()
        return identity

    def identity(self, presented: str) -> Identity | None:
        """Who has this key or token, if it is live. A token's expiry is not checked here."""
        if is_token(presented):
            return self._players_identity(presented)
        if not self.required:
            return None if presented else ANYONE
        key = self._keys.get(keys.key_id(presented))
        if key and hmac.compare_digest(key.digest, keys.key_digest(presented)):
            return None if key.revoked else Identity(key.owner, key.id)
        return None

    async def _look_up(self, presented: str) -> bool:
        """Whether the key exists. It, or a token's signing key, may have been made a moment ago."""
        token = None
        if is_token(presented) and not (token := self._signer.read(presented)):
            with self._store.quotas.owners[_STRANGERS].unary_reads:
                token = (await self.signer(self._store.reader(_STRANGERS))).read(presented)
        key_id = token.key_id if token else keys.key_id(presented)
        if key_id and key_id not in self._keys:
            with self._store.quotas.owners[_STRANGERS].unary_reads:
                for key in await key_sql.keys(self._store.reader(_STRANGERS), key_id):
                    self._keys[key.id], self.required = key, True
        return bool(token) or key_id in self._keys

    def _players_identity(self, presented: str) -> Identity | None:
        if not (token := self._signer.read(presented)) or self.revocations.cover(token):
            return None
        token_key = self._signer.signing_key
        if not (token.key_id or self.required):
            return ANYONE._replace(token=token, token_key=token_key)
        key = self._keys.get(token.key_id)
        return Identity(key.owner, key.id, token, token_key) if key and not key.revoked else None
