"""The key that signs proofs. `tokens.py` derives its secret from the same stored bytes."""

import os
from functools import lru_cache

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from croupier_server.auth.keyring import unauthenticated
from croupier_server.store.backends import signing_sql
from croupier_server.store.backends.database import Database, Queries
from croupier_server.store.backends.signing_sql import EarlierKey
from croupier_server.store.clock import now

_private_key = lru_cache(maxsize=1)(Ed25519PrivateKey.from_private_bytes)


async def signing_key(db: Queries, token_key: bytes) -> Ed25519PrivateKey:
    """The key is read each time, so no proof is signed with one that has been retired.

    A token from before a rotation is refused here, ahead of the keyring's next refresh. Its player
    would not know the new key, and would find an honest proof false.
    """
    private_key = (await signing_sql.current(db)).private_key
    # A token's key is a signing key followed by a salt. A caller with no token has none.
    if token_key and not token_key.startswith(private_key):
        raise unauthenticated(wants_token=True)
    return _private_key(private_key)


async def public_keys(db: Queries) -> tuple[bytes, list[EarlierKey]]:
    """The present public key, and the earlier ones, newest first."""
    number, private_key = await signing_sql.current(db)
    return _public_half(private_key), await signing_sql.earlier_than(db, number)


async def rotate(db: Database) -> None:
    number, private_key = await signing_sql.current(db)
    retired = EarlierKey(_public_half(private_key), now())
    await signing_sql.replace(db, number, retired, os.urandom(32))


def _public_half(private_key: bytes) -> bytes:
    return _private_key(private_key).public_key().public_bytes_raw()
