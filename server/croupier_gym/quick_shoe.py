"""Shoes that NumPy shuffles.

The server shuffles with SHA-256, so that players can check the order. That takes as long as
playing three rounds, and an agent has nothing to check.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from croupier_server.domain.blackjack.shoe import Shoe
from croupier_server.domain.cards.card import PACK


class QuickShoe(Shoe):
    def __init__(self, number: int, generator: np.random.Generator) -> None:
        super().__init__(number, secret=b"", commitment="")
        self._generator = generator

    def start(self, decks: int, withheld: list[str]) -> None:
        taken = self.stack + withheld
        cards = _cards(decks, taken) if taken else _new_packs(decks).copy()
        self._generator.shuffle(cards)
        self.withheld, self.order = withheld, "".join(self.stack) + cards.tobytes().decode()


def _cards(decks: int, taken: list[str]) -> NDArray[np.uint16]:
    """The cards that are not taken, with each code's two letters packed into one number."""
    codes = list(PACK) * decks
    for code in taken:
        codes.remove(code)
    return np.frombuffer("".join(codes).encode(), dtype=np.uint16).copy()


@cache
def _new_packs(decks: int) -> NDArray[np.uint16]:
    return _cards(decks, [])
