"""The order of a shoe, as the fairness page specifies it."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import count

_PACK = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]


def shoe_order(
    secret: bytes,
    seeds: Iterable[str],
    decks: int,
    *,
    stack: Sequence[str] = (),
    withheld: Sequence[str] = (),
) -> list[str]:
    """The codes of a shoe's cards, top first. `withheld` lay on the table when it came in."""
    material = b"croupier-shoe-v1" + secret
    for seed in seeds:
        material += len(seed.encode()).to_bytes(4) + seed.encode()
    words = _words(sha256(material).digest())

    def below(bound: int) -> int:
        return next(word for word in words if word < 2**32 // bound * bound) % bound

    places = list(range(52 * decks))
    for i in reversed(range(1, len(places))):
        j = below(i + 1)
        places[i], places[j] = places[j], places[i]
    cut = below(len(places))
    places = places[cut:] + places[:cut]
    for code in [*stack, *withheld]:
        copies = [place for place in places if _PACK[place % 52] == code]
        if not copies:
            raise ValueError(f"{decks} decks do not hold that many of {code}")
        places.remove(min(copies))
    return [*stack, *(_PACK[place % 52] for place in places)]


def _words(key: bytes) -> Iterator[int]:
    for block in count():
        digest = sha256(key + block.to_bytes(8)).digest()
        yield from (int.from_bytes(digest[at : at + 4]) for at in range(0, 32, 4))
