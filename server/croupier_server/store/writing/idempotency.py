"""Request ids: a change and its reply commit together, so a repeat gets the first reply."""

import zlib
from hashlib import blake2s
from typing import NamedTuple

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.store.backends.rows import RequestRow
from croupier_server.store.failures import damaged

_WORTH_COMPRESSING = 900
"""A table's usual reply is shorter than this many bytes, so a move spends no time on zlib."""
_COMPRESSED = b"\0"
"""This marks a compressed reply. No protobuf message starts with a zero byte."""

# A long reply is mostly cards, so zlib's preset dictionary is the 52 cards' messages.
# Stored replies can be read only with these very bytes: they must never change.
_CARDS = b"".join(
    b'2%c\b%c\x10%c\x1a\x02%c%c"%c%c of %s'
    % (15 + len(suit), rank_number, suit_number, rank, suit.upper()[0], 5 + len(suit), rank, suit)
    for suit_number, suit in enumerate((b"clubs", b"diamonds", b"hearts", b"spades"), start=1)
    for rank_number, rank in enumerate(b"A23456789TJQK", start=1)
)


class Request(NamedTuple):
    id: str
    scope: bytes
    """A hash of the id, with the owner, method and thing that it belongs to."""
    fingerprint: bytes
    """A hash of the request, without any turn token."""
    old_fingerprint: bytes | None = None
    """Ids that an earlier release stored have this hash, which covers the whole request."""

    @classmethod
    def of(
        cls, owner: str, method: str, target: str, request_id: str, content: bytes, player: str = ""
    ) -> "Request":
        """A `player`'s request ids never collide with the owner's, or with another player's."""
        method = f"{method} by {player}" if player else method
        # Only the target can hold a newline, so no two scopes run together into the same text.
        scope = f"{owner}\n{method}\n{request_id}\n{target}".encode()
        return cls(request_id, blake2s(scope).digest()[:16], fingerprint(content))

    def replay(self, first: RequestRow) -> bytes:
        if first.fingerprint not in (self.fingerprint, self.old_fingerprint):
            raise Refusal(
                Reason.REQUEST_ID_REUSED,
                f"An earlier request with the id {quote(self.id)} was applied, and this one "
                "differs from it; if this is a retry, the change is made, so read the present "
                "state and don't send it under another id.",
            )
        return decompressed(first.reply)


def fingerprint(content: bytes) -> bytes:
    return blake2s(content).digest()[:16]


def compressed(reply: bytes) -> bytes:
    """The form in which a reply is stored."""
    if len(reply) < _WORTH_COMPRESSING:
        return reply
    packer = zlib.compressobj(level=3, memLevel=4, zdict=_CARDS)
    return _COMPRESSED + packer.compress(reply) + packer.flush()


def decompressed(stored_reply: bytes) -> bytes:
    if not stored_reply.startswith(_COMPRESSED):
        return stored_reply
    try:
        return zlib.decompressobj(zdict=_CARDS).decompress(stored_reply[len(_COMPRESSED) :])
    except zlib.error:
        raise damaged() from None
