"""What to simulate, and how the work divides into pieces that any worker can play."""

from dataclasses import dataclass

from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import MAX_CHIPS, check_range
from croupier_server.domain.strategy.chart import Chart
from croupier_server.domain.strategy.counting import Counting

MAX_ROUNDS = 10**11
MAX_SEED = 2**64 - 1

_LONG_PIECE = 2_500_000
_SHORT_PIECE = 500_000


@dataclass(frozen=True, slots=True)
class Simulation:
    rules: Rules
    chart: Chart
    rounds: int
    seed: int
    counting: Counting | None = None
    """None bets one unit and follows the chart; its results are still sorted by Hi-Lo count."""
    bankroll: float | None = None
    """In betting units, for the risk of ruin."""

    def __post_init__(self) -> None:
        check_range("rounds", self.rounds, 1, MAX_ROUNDS)
        check_range("seed", self.seed, 0, MAX_SEED)
        if self.bankroll is not None and not 0 < self.bankroll <= MAX_CHIPS:
            raise Refusal(
                Reason.INVALID_REQUEST,
                f"Set bankroll to more than 0 and at most {MAX_CHIPS:,} units, or leave it unset.",
            )

    @property
    def player(self) -> Counting:
        """How the seat bets and counts, whether or not `counting` was given."""
        return self.counting or Counting()

    @property
    def pieces(self) -> int:
        return -(-self.rounds // self._piece_size)

    def rounds_in_piece(self, index: int) -> int:
        return min(self._piece_size, self.rounds - index * self._piece_size)

    @property
    def _piece_size(self) -> int:
        """Short shoes, and shoes that run out, cost more per round and get smaller pieces."""
        ordinary = 50 <= self.rules.cut_card <= self.rules.shoe_size - 6
        return _LONG_PIECE if ordinary else _SHORT_PIECE
