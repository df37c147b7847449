"""The rules, as tables that the kernels can read.

No kernel knows a rule. This file lists every holding that a hand can reach, asks the domain what
each may do (`allowed`) and what it is paid (`net`), and keeps the answers. So a rule that changes
those two functions changes every exact value with no more work.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_server.analysis.exact.dealer import CARDS, final_totals, total_to_chase
from croupier_server.analysis.exact.dealer_tables import Showdown, UpCard, lay_out
from croupier_server.analysis.exact.draws import FITTING, HIGHEST, REST, Numbers
from croupier_server.analysis.exact.moves import ACTIONS
from croupier_server.domain.blackjack.choices import allowed
from croupier_server.domain.blackjack.holding import BUST, Holding, holding, with_card
from croupier_server.domain.blackjack.outcomes import Finished, natural_card, net
from croupier_server.domain.blackjack.rules import Action, Rules
from croupier_server.domain.blackjack.totals import ACE, TEN

_RULE_SETS = 32
"""How many rule sets' tables a process keeps."""

_NOT_OF_PLAY = {
    name: getattr(Rules(), name)
    for name in (
        *("decks", "penetration", "seats", "max_spots", "side_bets", "max_side_bet"),
        *("min_bet", "max_bet", "bet_step", "even_money", "double_for_less"),
    )
}

FACTS = np.dtype(
    [
        ("allowed", np.uint8),  # bit `1 << move` is set for each move that the holding may make
        ("showdown", np.uint8),  # the holding's index among the dealer's showdowns
        ("refund", np.float64),  # what a dealer natural refunds, beyond a bust hand's refund
        ("doubled_refund", np.float64),  # the same, if the hand came here by doubling
        ("surrender", np.float64),  # the value of giving up, if the dealer has no natural
        ("surrender_to_natural", np.float64),  # the same, if the dealer has a natural
    ],
    align=True,
)
"""What the rules say of one holding against one up card."""


class Start(NamedTuple):
    """The cards that a hand began with, and the rules for every hand that they can become."""

    points: int
    holdings: Numbers
    """For each draw that does not bust the start, the row of `facts` for the resulting hand."""
    facts: NDArray[np.void]
    bust_refund: float
    """What a bust hand gets back from a dealer natural."""
    doubled_bust_refund: float

    def masks(self) -> Numbers:
        """For each draw that does not bust the start, the bit mask of its allowed moves."""
        return self.facts["allowed"][self.holdings].astype(np.int16)


@lru_cache(maxsize=1024)
def rules_of_play(rules: Rules) -> Rules:
    """Reset the rules that don't affect a hand's play, so that more games share cached tables."""
    return replace(rules, **_NOT_OF_PLAY)


@lru_cache(maxsize=10 * _RULE_SETS)
def up_card(rules: Rules, up: int) -> UpCard:
    tables = lay_out(rules.dealer, up, _showdowns(rules))
    return UpCard(*tables, natural_card(rules, up) or 0, rules.peeks_under(up))


def start_of(
    rules: Rules, up: int, cards: Sequence[int], hands: int = 1, first: bool = True
) -> Start:
    """`hands` is how many hands the seat holds, and `first` whether this is the first of them."""
    by_draw = _holdings_by_draw(rules, holding(rules, cards, hands), sum(cards))
    return Start(sum(cards), by_draw, *_facts(rules, up, hands, first))


def holdings(rules: Rules, hands: int) -> list[Holding]:
    """Every holding that is not bust, at a seat with that many hands, in the order of `facts`."""
    return list(_reachable(rules, hands)[0])


def net_to_natural(rules: Rules, up: int, played: Finished) -> float:
    """What the hand gains if the dealer has a natural. Under a peek, that counts as a push."""
    return 0.0 if rules.peeks_under(up) else float(net(rules, played, 21, True))


@lru_cache(maxsize=4 * _RULE_SETS)
def _reachable(rules: Rules, hands: int) -> tuple[dict[Holding, int], list[dict[int, int]]]:
    """Return each holding's number, and `leads_to[number][card]` for cards that don't bust it."""
    found = [Holding(hands=hands)]
    numbers = {found[0]: 0}
    leads_to = []
    for hand in found:  # The list grows during the loop: a breadth-first search.
        longer = {card: with_card(rules, hand, card) for card in CARDS}
        for each in longer.values():
            if each.total < BUST and each not in numbers:
                numbers[each] = len(found)
                found.append(each)
        leads_to.append({card: numbers[each] for card, each in longer.items() if each.total < BUST})
    return numbers, leads_to


@lru_cache(maxsize=64 * _RULE_SETS)
def _holdings_by_draw(rules: Rules, start: Holding, points: int) -> Numbers:
    numbers, leads_to = _reachable(rules, start.hands)
    by_draw, draws = [numbers[start]], FITTING[points]
    for rest, card in zip(REST[1:draws].tolist(), HIGHEST[1:draws].tolist(), strict=True):
        by_draw.append(leads_to[by_draw[rest]][card])
    return np.array(by_draw, np.int16)


@lru_cache(maxsize=40 * _RULE_SETS)
def _facts(rules: Rules, up: int, hands: int, first: bool) -> tuple[NDArray[np.void], float, float]:
    # Only a dealer natural makes payments depend on the up card. So up cards that can't make one,
    # or that are peeked under alike, share the ten's table.
    like = ACE if up == ACE and rules.peeks_under(ACE) != rules.peeks_under(TEN) else TEN
    paid, bust_refund, doubled_bust_refund = _payments(rules, like, hands, first)
    facts = paid.copy()
    facts["allowed"] = [
        _mask(allowed(rules, hand, up)) if hand.cards >= 2 else 0 for hand in holdings(rules, hands)
    ]
    return facts, bust_refund, doubled_bust_refund


@cache
def _mask(actions: tuple[Action, ...]) -> int:
    return sum(1 << ACTIONS.index(action) for action in actions)


@lru_cache(maxsize=4 * _RULE_SETS)
def _payments(
    rules: Rules, up: int, hands: int, first: bool
) -> tuple[NDArray[np.void], float, float]:
    """All the facts but the allowed moves, and a bust's single and doubled refunds."""

    def refund(hand: Holding, doubled: bool) -> float:
        played = Finished(hand, doubled, first=first)
        return played.bets + net_to_natural(rules, up, played)

    bust = Holding(BUST, cards=3, hands=hands)
    bust_refund, doubled_bust_refund = refund(bust, False), refund(bust, True)
    showdowns = _showdowns(rules)
    rows = []
    for hand in holdings(rules, hands):
        given_up = Finished(hand, surrendered=True, first=first)
        rows.append(
            (
                0,
                showdowns.index(_showdown(rules, hand)),
                refund(hand, False) - bust_refund,
                refund(hand, True) - doubled_bust_refund,
                float(net(rules, given_up, 21, False)),
                net_to_natural(rules, up, given_up),
            )
        )
    return np.array(rows, FACTS), bust_refund, doubled_bust_refund


@lru_cache(maxsize=_RULE_SETS)
def _showdowns(rules: Rules) -> tuple[Showdown, ...]:
    """The showdowns of all unsplit hands. A split hand always has one of these too."""
    return tuple(sorted({_showdown(rules, hand) for hand in holdings(rules, 1)}))


def _showdown(rules: Rules, hand: Holding) -> Showdown:
    played, chased = Finished(hand), total_to_chase(rules.dealer, hand.total)
    paybacks = [1 + float(net(rules, played, end, False)) for end in final_totals(chased)]
    return Showdown(chased, tuple(paybacks))
