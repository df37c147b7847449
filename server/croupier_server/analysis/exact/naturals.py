"""How the chance of a dealer natural changes a hand's value, in best play and in fixed play.

A hand's value is its payback less its stake. Under some rules a dealer natural refunds even a bust
hand, but sums of paybacks leave busts out. So a bust's refund is subtracted from the stake at the
outset, and a standing hand's payback gains only the part of its refund beyond that.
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
