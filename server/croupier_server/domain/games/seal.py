"""The seal of a deal: which card each marker stands for, committed so that each opens by itself.

A sealed deal's secret shuffles markers, so revealing it shows no card. The fairness page specifies
all of this exactly, and calls the seal's key `z`. That key never leaves the server.
"""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from croupier_server.domain.fairness import framed, seeded_chance

SALT_BYTES = 16


class Opening(NamedTuple):
    marker: int
    card: int
    salt: bytes


def cards_of_markers(key: bytes, size: int) -> list[int]:
    """The number of the card that each marker stands for. This list would open every hand."""
    return seeded_chance(b"croupier-seal-v1", key, ()).shuffled(list(range(size)))


class Seal:
    def __init__(self, key: bytes, size: int) -> None:
        self._cards = cards_of_markers(key, size)
        self._salts: list[bytes] = []
        self.by_marker: list[bytes] = []
        self.by_card = [b""] * size
        salting = b"croupier-salt-v1" + key
        for marker, card in enumerate(self._cards):
            marker_bytes = marker.to_bytes(4, "big")
            self._salts.append(salt := sha256(salting + marker_bytes).digest()[:SALT_BYTES])
            opening = salt + marker_bytes + card.to_bytes(4, "big")
            self.by_marker.append(sha256(b"\0" + opening).digest())
            self.by_card[card] = sha256(b"\1" + opening).digest()

    def commitment(self, codes: Sequence[str], secret: bytes) -> str:
        start = b"croupier-sealed-v1" + len(codes).to_bytes(4, "big") + framed(codes)
        hashes = [sha256(secret).digest(), *self.by_marker, *self.by_card]
        return sha256(start + b"".join(hashes)).hexdigest()

    def openings(self, cards: Iterable[int]) -> list[Opening]:
        wanted = set(cards)
        return [
            Opening(marker, card, self._salts[marker])
            for marker, card in enumerate(self._cards)
            if card in wanted
        ]
