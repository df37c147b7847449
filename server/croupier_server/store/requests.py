"""Request ids: a change and its reply commit together, so a repeat gets the first reply."""

from collections.abc import Callable
from hashlib import blake2s

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.store.transaction import Transaction


def once(
    tx: Transaction,
    method: str,
    target: str,
    request_id: str,
    request: bytes,
    change: Callable[[], bytes],
) -> bytes:
    # Only the target can hold a newline, so no two scopes run together into the same text.
    scope = _digest(f"{tx.owner.name}\n{method}\n{request_id}\n{target}".encode())
    fingerprint = _digest(request)
    session = tx.session
    session.lock(scope)
    first: tuple[bytes, bytes] | None = session.execute(
        "SELECT fingerprint, reply FROM requests WHERE scope = ?", (scope,)
    ).fetchone()
    if first is None:
        reply = change()
        session.execute(
            "INSERT INTO requests VALUES (?, ?, ?, ?)", (scope, fingerprint, tx.now, reply)
        )
        return reply
    if first[0] != fingerprint:
        raise Refusal(
            Reason.REQUEST_ID_REUSED,
            f"The request id {quote(request_id)} was used for a different request; use a new one.",
        )
    return first[1]


def _digest(data: bytes) -> bytes:
    return blake2s(data).digest()[:16]
