"""The server's own table, with one player and no clock, store or network."""

import math

import numpy as np

from croupier_gym.quick_shoe import QuickShoe
from croupier_server.domain.blackjack import events, play, seats
from croupier_server.domain.blackjack.holding import Holding
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.opening import open_table
from croupier_server.domain.blackjack.rules import Action, HoleCard, Rules
from croupier_server.domain.blackjack.shoe import Shoe
from croupier_server.domain.blackjack.totals import ACE, POINTS
from croupier_server.domain.blackjack.view import shown_counts
from croupier_server.domain.journal import Event
from croupier_server.domain.limits import MAX_CHIPS
from croupier_server.domain.strategy.counting import CountingSystem, running_count, true_count

_PLAYER = "agent"


class _UnnumberedMove(Move):
    """Saves numbering events and making turn tokens, which only storage and retries need."""

    def record(self, event: Event) -> None:
        self.events.append(event)

    def new_token(self) -> str:
        return ""


class SoloTable:
    def __init__(
        self,
        rules: Rules,
        generator: np.random.Generator,
        system: CountingSystem | None,
        stack: list[str],
    ) -> None:
        # The table's own shoes are replaced unplayed, so their secrets can be zeros from
        # `bytes(n)`.
        self._move = _UnnumberedMove(open_table(rules, now=0, entropy=bytes).table, 0, bytes)
        self.generator = generator
        self._table = self._move.table
        self._table.next_shoe = QuickShoe(self._table.next_shoe.number, generator)
        self._table.next_shoe.stack = stack
        seats.join(self._move, _PLAYER, MAX_CHIPS)
        self._seat = self._table.seat(_PLAYER)
        self._chips_before = self._seat.chips
        # The table rounds payouts down, so bet an amount that leaves nothing to round.
        self._stake = 2 * rules.natural_payout.denominator
        self._up_card_place = 0 if rules.hole_card is HoleCard.NONE else 1
        self.up = 0
        self._system = system
        self._balanced = system is not None and system.balanced
        self._running, self._unseen = 0.0, 0
        self._counted_shoe: Shoe | None = None

    def deal(self) -> None:
        """Start a round. If the last one was left unfinished, its hands stand first."""
        while self._seat.offered:
            play.pass_turns(self._move, [self._seat], events.Cause.PLAYER)
        if not isinstance(self._table.next_shoe, QuickShoe):
            self._table.next_shoe = QuickShoe(self._table.next_shoe.number, self.generator)
        self._chips_before = self._seat.chips
        self._seat.bet = self._stake
        self._seat.chips -= self._stake
        play.deal(self._move)
        self.up = POINTS[self._table.dealer_cards[self._up_card_place][0]]
        self._update_count()

    def act(self, action: Action) -> None:
        play.act(self._move, _PLAYER, action)
        self._update_count()

    @property
    def offered(self) -> tuple[Action, ...]:
        """The actions that the player may take, or none once the round is over."""
        return self._seat.offered

    @property
    def hand(self) -> Holding:
        """The hand being played, or the last hand once the round is over."""
        (spot,) = self._seat.spots
        return self._table.holding(spot, spot.hand if self._seat.offered else spot.hands[-1])

    @property
    def count(self) -> int | None:
        """The true count rounded down, or the running count of an unbalanced system."""
        if not self._system:
            return None
        running = self._running
        return math.floor(true_count(running, self._unseen or 1) if self._balanced else running)

    @property
    def won(self) -> float:
        """What the round won, in initial bets. It is valid once the round is over."""
        return (self._seat.chips - self._chips_before) / self._stake

    def _update_count(self) -> None:
        """Update the count from the new events, which are public and never hold a hidden card."""
        shoe = self._table.shoe
        if self._system and shoe and shoe is self._counted_shoe:
            for event in self._move.events:
                if card := getattr(event, "card", None):
                    self._running += self._system.tags[POINTS[card[0]] - ACE]
                    self._unseen -= 1
        elif self._system:
            self._recount(self._system)
        self._move.events.clear()

    def _recount(self, system: CountingSystem) -> None:
        rules, shown = self._table.rules, shown_counts(self._table)
        self._running = running_count(system, rules.decks, shown)
        self._unseen = rules.shoe_size - sum(shown)
        self._counted_shoe = self._table.shoe
