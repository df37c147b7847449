"""The cards that one player holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from croupier_server.domain.cards.card import RANKS, Card
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.shuffling import Chance


@dataclass(frozen=True, slots=True)
class HeldCard:
    code: str
    deck_id: str = ""
    """The deck that dealt it, if any."""


@dataclass(slots=True)
class Hand:
    """Cards in the order taken: the last is the top."""

    MAX_CARDS: ClassVar[int] = 100

    held: list[HeldCard] = field(default_factory=list)

    @property
    def num_cards(self) -> int:
        return len(self.held)

    def take_card(self, card: Card) -> bool:
        """Add a copy of a legal card. False only when the hand is full."""
        if self.num_cards >= self.MAX_CARDS:
            return False
        if not card.error_flag:
            self.held.append(HeldCard(card.code))
        return True

    def inspect_card(self, index: int) -> Card:
        """A copy of one card, or an illegal card for a bad index."""
        if not 0 <= index < self.num_cards:
            return Card.illegal()
        return Card.from_code(self.held[index].code)

    def play_card(self, index: int | None = None) -> Card:
        """Remove the top card, or the one at `index`. With no such card, give an illegal one."""
        index = self.num_cards - 1 if index is None else index
        card = self.inspect_card(index)
        if not card.error_flag:
            del self.held[index]
        return card

    def play_named(self, code: str) -> Card:
        return self.play_card(*self.find([code]))

    def reset_hand(self) -> None:
        self.held.clear()

    def sort(self, *, by_suit: bool = False, aces_high: bool = False) -> None:
        ranks = (*RANKS[1:], "A") if aces_high else RANKS
        self.held.sort(key=lambda card: (ranks.index(card.code[0]), card.code[1]))
        if by_suit:
            self.held.sort(key=lambda card: card.code[1])

    def shuffle(self, chance: Chance) -> None:
        self.sort()  # so that a seed's result depends only on which cards are held
        self.held = chance.shuffled(self.held)

    def find(self, codes: Sequence[str]) -> list[int]:
        """The index of each named card, taking the topmost copy that is not yet chosen."""
        unchosen: dict[str, list[int]] = {}
        for index, card in enumerate(self.held):
            unchosen.setdefault(card.code, []).append(index)
        indexes = []
        for code in codes:
            if not unchosen.get(code):
                raise Refusal(
                    Reason.CARD_NOT_HELD,
                    f"The hand does not hold {code}, or not that many; name cards that it holds.",
                )
            indexes.append(unchosen[code].pop())
        return indexes

    def pass_cards(self, indexes: Sequence[int], receiver: "Hand") -> list[str]:
        """Move the chosen cards to the top of another hand, all or none."""
        if len(set(indexes)) < len(indexes):
            raise Refusal(Reason.INVALID_REQUEST, "Choose each card to pass only once.")
        for index in indexes:
            if not 0 <= index < self.num_cards:
                raise Refusal(
                    Reason.CARD_NOT_HELD,
                    f"The hand holds {self.num_cards} cards and none at index {index}; "
                    "indexes start at 0.",
                )
        receiver.check_room(len(indexes))
        passed = [self.held[index] for index in indexes]
        self.held = [card for index, card in enumerate(self.held) if index not in indexes]
        receiver.held += passed
        return [card.code for card in passed]

    def check_room(self, count: int) -> None:
        if self.num_cards + count > self.MAX_CARDS:
            raise Refusal(
                Reason.HAND_FULL,
                f"A hand of {self.num_cards} cards has no room for {count} more, as the limit is "
                f"{self.MAX_CARDS}; play some first.",
            )

    def __str__(self) -> str:
        cards = ", ".join(str(Card.from_code(card.code)) for card in self.held)
        return f"Hand = ( {cards} )" if cards else "Hand = ( )"
