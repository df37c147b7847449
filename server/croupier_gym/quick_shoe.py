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
    def __init__(self, number: int, chance: np.random.Generator) -> None:
        super().__init__(number, secret=b"", commitment="")
        self._chance = chance

    def start(self, decks: int, withheld: list[str]) -> None:
        cards = _packed(_without(decks, withheld)) if withheld else _new_packs(decks).copy()
        self._chance.shuffle(cards)
        self.withheld, self.order = withheld, cards.tobytes().decode()


def _without(decks: int, withheld: list[str]) -> list[str]:
    codes = list(PACK) * decks
    for code in withheld:
        codes.remove(code)
    return codes


@cache
def _new_packs(decks: int) -> NDArray[np.uint16]:
    return _packed(_without(decks, []))


def _packed(codes: list[str]) -> NDArray[np.uint16]:
    """Each code's two letters as one number."""
    return np.frombuffer("".join(codes).encode(), dtype=np.uint16).copy()
