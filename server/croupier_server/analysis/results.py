"""The results of exact analysis. The server imports this file, so it uses no NumPy or Numba."""

from collections.abc import Sequence
from dataclasses import dataclass

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.totals import TEN
from croupier_server.domain.errors import Reason, Refusal


@dataclass(frozen=True, slots=True)
class HandValues:
    values: dict[Action, float]
    """What each allowed action returns on average, per unit of the initial bet."""
    best: Action


@dataclass(frozen=True, slots=True)
class DealerOutcomes:
    """How the dealer's hand may end. The chances add up to 1."""

    totals: dict[int, float]
    """The chance of each total that the dealer can stop on. Naturals are not counted under 21."""
    bust: float
    natural: float


def insurance_value(unseen: Sequence[int]) -> float:
    """What insurance returns on average per unit of its own stake, given counts of A, 2 to 9, T."""
    cards = sum(unseen)
    if cards == 0:
        raise Refusal(
            Reason.SHOE_TOO_SMALL, "No card is left for the dealer: add cards to the shoe."
        )
    return (3 * unseen[TEN - 1] - cards) / cards


def insurance_choice(value: float) -> Action:
    return Action.INSURE if value > 0 else Action.DECLINE
