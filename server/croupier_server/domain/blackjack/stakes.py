"""What a seat puts down before the deal, and the table's limits on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.blackjack.side_bets import SideBet
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import MAX_CHIPS, check_limit


@dataclass(frozen=True, slots=True)
class SideStake:
    name: SideBet
    amount: int


@dataclass(frozen=True, slots=True)
class SpotBet:
    amount: int
    """The main bet."""
    side_bets: tuple[SideStake, ...] = ()

    @property
    def total(self) -> int:
        return self.amount + sum(side.amount for side in self.side_bets)


def check_spots(rules: Rules, spots: Sequence[SpotBet]) -> None:
    if len(spots) > rules.max_spots:
        raise _invalid(f"Bet on fewer spots than {len(spots)}: max_spots is {rules.max_spots}.")
    for spot in spots:
        check_main_bet(rules, spot.amount)
        if len({side.name for side in spot.side_bets}) < len(spot.side_bets):
            raise _invalid("Name each side bet only once for a spot.")
        for side in spot.side_bets:
            _check_side_bet(rules, side, spot.amount)


def check_main_bet(rules: Rules, amount: int) -> None:
    least, most, step = rules.least_bet, rules.max_bet, rules.bet_step
    check_limit("chips in a bet", amount, MAX_CHIPS)
    if amount < least:
        raise _invalid(f"Bet at least {least:,} at this table, not {amount:,}.")
    if most is not None and amount > most:
        raise _invalid(f"Bet at most {most - most % step:,} at this table, not {amount:,}.")
    if amount % step:
        raise _invalid(f"Bet a multiple of {step:,} at this table, not {amount:,}.")


def _check_side_bet(rules: Rules, side: SideStake, main_bet: int) -> None:
    if all(paytable.name is not side.name for paytable in rules.side_bets):
        offered = ", ".join(paytable.name for paytable in rules.side_bets) or "no side bets"
        raise _invalid(f"Leave out {side.name}: this table offers {offered}.")
    most, why = main_bet, "the spot's bet"
    if rules.max_side_bet is not None and rules.max_side_bet < main_bet:
        most, why = rules.max_side_bet, "max_side_bet"
    if not 1 <= side.amount <= most:
        raise _invalid(f"Bet from 0 up to {why} of {most:,} on {side.name}, not {side.amount:,}.")


def _invalid(why: str) -> Refusal:
    return Refusal(Reason.INVALID_BET, why)
