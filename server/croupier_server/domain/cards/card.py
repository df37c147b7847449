"""One playing card."""

from enum import StrEnum

RANKS = tuple("A23456789TJQK")


class Suit(StrEnum):
    CLUBS = "clubs"
    DIAMONDS = "diamonds"
    HEARTS = "hearts"
    SPADES = "spades"

    @property
    def letter(self) -> str:
        return self.value[0].upper()


SUITS = {suit.letter: suit for suit in Suit}

PACK = tuple(rank + suit for suit in SUITS for rank in RANKS)
"""The 52 codes in new-pack order. Decks and shoes hold codes, since a Card can be changed."""

JOKERS = ("X1", "X2")
"""Jokers exist only in games, not in decks, hands or shoes."""


class Card:
    """A value and a suit. An invalid value or suit does not raise, but sets `error_flag`."""

    def __init__(self, value: str = "A", suit: Suit = Suit.SPADES) -> None:
        self.set(value, suit)

    @classmethod
    def from_code(cls, code: str) -> "Card":
        return cls(code[0], SUITS[code[1]])

    @classmethod
    def illegal(cls) -> "Card":
        return cls("?")

    @property
    def value(self) -> str:
        return self._value

    @property
    def suit(self) -> Suit:
        return self._suit

    @property
    def error_flag(self) -> bool:
        return self._error_flag

    @property
    def code(self) -> str:
        """The canonical code, such as `TH`; empty for an illegal card."""
        return "" if self._error_flag else self._value + self._suit.letter

    def set(self, value: str, suit: Suit) -> bool:
        """Become this card, and say whether it is legal."""
        self._value, self._suit = value, suit
        self._error_flag = not self._is_valid(value, suit)
        return not self._error_flag

    @staticmethod
    def _is_valid(value: str, suit: Suit) -> bool:
        return value in RANKS and isinstance(suit, Suit)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Card):
            return NotImplemented
        return vars(self) == vars(other)

    def __str__(self) -> str:
        return "** illegal **" if self._error_flag else f"{self._value} of {self._suit}"

    def __repr__(self) -> str:
        return f"Card({self._value!r}, {self._suit!r})"
