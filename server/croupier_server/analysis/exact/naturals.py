"""What the chance of a dealer natural does to a hand, for both ways of playing it out.

A hand's value is its payback less its stake. A natural may refund even a bust hand, yet paybacks
are to leave busts out. So whatever a bust would get back is taken off the stake from the outset,
and a standing hand's payback gains only what it is refunded beyond that.
"""

from typing import Any

from croupier_server.analysis.exact.dealer_tables import UpCard
from croupier_server.analysis.exact.draws import COPIES, Floats
from croupier_server.analysis.exact.rule_tables import Start
from croupier_server.analysis.jit import inlined


@inlined
def natural_chance(dealer: UpCard, shoe: Floats, draw: int, cards_left: float) -> float:
    """The chance of a dealer natural, once the draw has left the shoe."""
    if not dealer.natural_card:
        return 0.0
    copies: float = shoe[dealer.natural_card] - COPIES[draw, dealer.natural_card]
    return copies / cards_left


@inlined
def single_stake(start: Start, natural: float) -> float:
    return 1 - natural * start.bust_refund


@inlined
def doubled_stake(start: Start, natural: float) -> float:
    return 2 - natural * start.doubled_bust_refund


@inlined
def surrender_value(facts: Any, natural: float) -> float:
    value: float = (1 - natural) * facts.surrender + natural * facts.surrender_to_natural
    return value
