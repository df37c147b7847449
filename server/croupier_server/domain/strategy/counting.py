"""Card counting: the systems, a ramp of bets by count, and plays that change with the count."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.totals import full_shoe
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import check_limit, check_range
from croupier_server.domain.strategy.chart import Play, Row
from croupier_server.domain.strategy.index_plays import (
    ILLUSTRIOUS_18,
    MAX_COUNT,
    IndexPlay,
    check_count,
    check_index_plays,
    revised_play,
)

__all__ = [
    "ILLUSTRIOUS_18",
    "MAX_COUNT",
    "SYSTEMS",
    "BetStep",
    "Counting",
    "CountingSystem",
    "IndexPlay",
    "counting_system",
    "running_count",
    "true_count",
]

CARDS_IN_DECK = 52
MAX_TAG = 20
MAX_UNITS = 10_000


@dataclass(frozen=True, slots=True)
class CountingSystem:
    tags: tuple[int, ...]
    """What each card adds to the running count: A, 2 to 9, T."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "tags", tuple(self.tags))
        if len(self.tags) != 10:
            raise Refusal(
                Reason.INVALID_REQUEST, f"Give 10 tags, for A, 2 to 9 and T, not {len(self.tags)}."
            )
        if not all(isinstance(tag, int) and abs(tag) <= MAX_TAG for tag in self.tags):
            raise Refusal(
                Reason.INVALID_REQUEST,
                f"Make each tag a whole number from -{MAX_TAG} to {MAX_TAG}.",
            )

    @property
    def imbalance(self) -> int:
        """What one whole deck adds to the running count."""
        return sum(tag * cards for tag, cards in zip(self.tags, full_shoe(1), strict=True))

    @property
    def balanced(self) -> bool:
        return self.imbalance == 0

    def initial_count(self, decks: int) -> int:
        """The running count of a new shoe: 0 if balanced, and for KO 4 - 4 × decks."""
        return self.imbalance * (1 - decks)

    def playing_count(self, running: int, unseen_cards: int) -> int:
        """The count to bet and play by: the true count rounded down.

        An unbalanced system exists to spare that division, so it goes by the running count.
        """
        if not self.balanced:
            return running
        return running * CARDS_IN_DECK // unseen_cards if unseen_cards else 0


HI_LO = CountingSystem((-1, 1, 1, 1, 1, 1, 0, 0, 0, -1))
SYSTEMS = {
    "hi_lo": HI_LO,
    "ko": CountingSystem((-1, 1, 1, 1, 1, 1, 1, 0, 0, -1)),
    "hi_opt_ii": CountingSystem((0, 1, 1, 2, 2, 1, 1, 0, 0, -2)),
    "omega_ii": CountingSystem((0, 1, 1, 2, 2, 2, 1, 0, -1, -2)),
    "zen": CountingSystem((-1, 1, 1, 2, 2, 2, 1, 0, 0, -2)),
}


def counting_system(name: str) -> CountingSystem:
    if name not in SYSTEMS:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"There is no counting system {quote(name)}; "
            f"choose one of {', '.join(SYSTEMS)}, or give tags.",
        )
    return SYSTEMS[name]


def running_count(system: CountingSystem, decks: int, shown_counts: Sequence[int]) -> int:
    """The count after these cards (how many of A, 2 to 9, T) have been shown from a new shoe."""
    shown = sum(tag * cards for tag, cards in zip(system.tags, shown_counts, strict=True))
    return system.initial_count(decks) + shown


def true_count(running: int, unseen_cards: int) -> float:
    """The running count per unseen deck, not rounded; 0 when every card has been seen."""
    return running * CARDS_IN_DECK / unseen_cards if unseen_cards else 0.0


@dataclass(frozen=True, slots=True, order=True)
class BetStep:
    count: int
    units: int
    """The bet from this count up to the next step's. With 0 the round is played for nothing."""


@dataclass(frozen=True, slots=True)
class Counting:
    """How a player bets and plays by the count."""

    system: CountingSystem = HI_LO
    ramp: tuple[BetStep, ...] = ()
    """In any order. The lowest step also covers lower counts; no steps is a flat one unit."""
    index_plays: tuple[IndexPlay, ...] = ()

    def __post_init__(self) -> None:
        check_limit("steps in a bet ramp", len(self.ramp), 2 * MAX_COUNT + 1)
        object.__setattr__(self, "ramp", tuple(sorted(self.ramp)))
        object.__setattr__(self, "index_plays", tuple(self.index_plays))
        for step in self.ramp:
            check_count("the count of a bet step", step.count)
            check_range("the units of a bet step", step.units, 0, MAX_UNITS)
        for step, following in pairwise(self.ramp):
            if step.count == following.count:
                raise Refusal(
                    Reason.INVALID_REQUEST,
                    f"The bet ramp has two steps at count {step.count}; keep one.",
                )
        check_index_plays(self.index_plays)

    def bet(self, count: int) -> int:
        """The units to bet at this playing count."""
        for step in reversed(self.ramp):
            if count >= step.count:
                return step.units
        return self.ramp[0].units if self.ramp else 1

    def insures(self, count: int) -> bool:
        """Insurance is declined unless an index play says otherwise."""
        return any(play.action(count) is Action.INSURE for play in self.index_plays)

    def play(self, row: Row, up: int, charted: Play, count: int) -> Play:
        """What a chart's cell becomes at this playing count."""
        return revised_play(self.index_plays, row, up, charted, count)
