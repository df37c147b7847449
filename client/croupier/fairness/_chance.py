"""Random choices from a secret and seeds, as the fairness page specifies them."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import count
from typing import TypeVar

T = TypeVar("T")


class Chance:
    """A deterministic source of random numbers, keyed by a secret and the players' seeds."""

    def __init__(self, prefix: bytes, secret: bytes, seeds: Iterable[str]) -> None:
        self._words = _words(sha256(prefix + secret + b"".join(map(text, seeds))).digest())

    def below(self, bound: int) -> int:
        """Draw a uniform number below `bound`, by rejection sampling."""
        return next(word for word in self._words if word < 2**32 // bound * bound) % bound

    def shuffle(self, items: list[T]) -> None:
        for i in reversed(range(1, len(items))):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]

    def pick(self, how_many: int, size: int) -> list[int]:
        places = list(range(size))
        return sorted(places.pop(self.below(size - taken)) for taken in range(how_many))


def deal_chances(secret: bytes, seeds: Iterable[str]) -> Iterator[Chance]:
    """Yield a separate `Chance` for each shuffle or random pick of a deal, in order."""
    listed = list(seeds)
    return (Chance(b"croupier-deal-v1" + n.to_bytes(8), secret, listed) for n in count())


def text(words: str) -> bytes:
    """Text as the fairness page hashes it: its length in bytes, and then its UTF-8."""
    return len(words.encode()).to_bytes(4) + words.encode()


def _words(key: bytes) -> Iterator[int]:
    for block in count():
        digest = sha256(key + block.to_bytes(8)).digest()
        yield from (int.from_bytes(digest[at : at + 4]) for at in range(0, 32, 4))
