"""A player's hand, reduced to what the rules can tell apart.

`choices` and `outcomes` judge a holding, never the cards themselves. A rule set has only a few
hundred holdings, so an engine can ask about each of them once and keep the answers in a table.
A rule that looks at something new about a hand needs a field here, updated by `with_card`.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.blackjack.totals import ACE, POINTS

BUST = 22
"""The total of every bust holding."""


class Holding(NamedTuple):
    """The defaults describe a hand that has no cards yet."""

    total: int = 0
    soft: bool = False
    cards: int = 0
    """The number of cards, capped at the most that a rule tells apart: `charlie`, or else 3."""
    pair: int = 0
    """The points of each card, if there are just two and they are equal."""
    hands: int = 1
    """How many hands the spot has. With more than one, this came from a split."""
    split_ace: bool = False


def with_card(rules: Rules, hand: Holding, card: int) -> Holding:
    """The hand after taking a card of these points, with the ace as 1."""
    return _with_card(hand, card, rules.charlie or 3)


def _with_card(hand: Holding, card: int, most_cards: int) -> Holding:
    before = hand.total - 10 * hand.soft
    points = before + card
    soft = points <= 11 and (hand.soft or card == ACE)
    return Holding(
        min(points + 10 * soft, BUST),
        soft,
        min(hand.cards + 1, most_cards),
        card if hand.cards == 1 and card == before else 0,
        hand.hands,
        hand.split_ace or (hand.hands > 1 and hand.cards == 0 and card == ACE),
    )


def holding(rules: Rules, cards: Iterable[int], hands: int = 1) -> Holding:
    """The hand of these points. If the spot has several hands, the first card is the one split."""
    hand = Holding(hands=hands)
    for card in cards:
        hand = with_card(rules, hand, card)
    return hand


def holding_of_codes(rules: Rules, codes: list[str], hands: int) -> Holding:
    """Like `holding`, for codes such as `TH`. It is cached, because a table asks at every move."""
    return _holding_of_ranks("".join(codes)[::2], hands, rules.charlie or 3)


@lru_cache(maxsize=16_384)
def _holding_of_ranks(ranks: str, hands: int, most_cards: int) -> Holding:
    hand = Holding(hands=hands)
    for rank in ranks:
        hand = _with_card(hand, POINTS[rank], most_cards)
    return hand


def is_natural(rules: Rules, hand: Holding) -> bool:
    return hand.total == 21 and hand.cards == 2 and hand.hands == 1 and rules.naturals


def is_charlie(rules: Rules, hand: Holding) -> bool:
    return hand.cards == rules.charlie and hand.total < BUST
