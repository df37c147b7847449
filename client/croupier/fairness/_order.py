"""The order of a shoe, as the fairness page specifies it."""

from collections.abc import Iterable, Sequence

from croupier.fairness._chance import Chance

_PACK = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]


def shoe_order(
    secret: bytes,
    seeds: Iterable[str],
    decks: int,
    *,
    stack: Sequence[str] = (),
    withheld: Sequence[str] = (),
) -> list[str]:
    """Return the codes of a shoe's cards, top first.

    `stack` is the cards that were put on top. `withheld` is the cards that were on the table when
    the shoe started, which the shoe lacks.
    """
    chance, places = Chance(b"croupier-shoe-v1", secret, seeds), list(range(52 * decks))
    chance.shuffle(places)
    cut = chance.below(len(places))
    places = places[cut:] + places[:cut]
    for code in [*stack, *withheld]:
        copies = [place for place in places if _PACK[place % 52] == code]
        if not copies:
            raise ValueError(f"{decks} decks do not hold that many of {code}")
        places.remove(min(copies))
    return [*stack, *(_PACK[place % 52] for place in places)]
