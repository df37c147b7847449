"""A seat as the replay of the rules knows it: its balance, its spots and their hands."""

from dataclasses import dataclass, field

from croupier import v1
from croupier.fairness._script import require


@dataclass(slots=True, eq=False)
class Hand:
    stake: int
    cards: list[v1.Card] = field(default_factory=list)
    doubled: bool = False
    surrendered: bool = False


@dataclass(slots=True, eq=False)
class Spot:
    """One main bet, with its side bets and the hands that it has become."""

    bet: int
    side_bets: dict[str, int]
    hands: list[Hand]
    insurance: int = 0
    took_even_money: bool = False

    @property
    def is_split(self) -> bool:
        return len(self.hands) > 1


@dataclass(slots=True, eq=False)
class Seat:
    player_id: str
    number: int = 0
    """The seat's number, or 0 if the player joined before the first event that was replayed."""
    chips: int = 0
    is_balance_known: bool = False
    spots: list[Spot] = field(default_factory=list)
    """The bets that are down, from when they are placed until their round ends."""
    leaving: bool = False

    @property
    def staked(self) -> int:
        """The chips that the seat put down before the deal."""
        return sum(spot.bet + sum(spot.side_bets.values()) for spot in self.spots)

    def hand_index(self, hand: Hand) -> int:
        return [one for spot in self.spots for one in spot.hands].index(hand)

    def move_chips(self, change: int, shown: int) -> None:
        """Add to the balance, or take from it, and check the balance that the event shows."""
        expected = self.chips + change if self.is_balance_known else shown
        require(expected >= 0, f"{self.player_id!r} does not have the chips")
        require(shown == expected, f"{self.player_id!r} should have {expected} chips, not {shown}")
        self.chips, self.is_balance_known = shown, True
