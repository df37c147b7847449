"""The value of a split, as a weighted sum of one-hand values.

Each hand plays by its own cards alone, so the cards that other hands hit change its odds no more
than unseen cards do. Only their second cards matter, since those decide how many hands there are.

Let z stand for "one more card is the pair card, and leaves the shoe". Any other second card is
then 1 - z, a run of second cards is a product of the two, and a split is a polynomial in z. Its
term in z^k is a single hand, dealt from a shoe that has lost k more pair cards.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from math import comb

import numpy as np

from croupier_server.analysis.exact.dealer_tables import UpCard
from croupier_server.analysis.exact.draws import (
    NO_CARDS,
    RANKS,
    WITH_CARD,
    Floats,
    Numbers,
    draw_of,
    start_of,
    totals,
)
from croupier_server.analysis.exact.fixed_play import follow
from croupier_server.analysis.exact.moves import DOUBLE, HIT, STAND, allowed_actions
from croupier_server.analysis.jit import kernel
from croupier_server.domain.blackjack.rules import MAX_HANDS, Action, Rules
from croupier_server.domain.blackjack.totals import ACE

_ANY_CARD, _OTHER_CARD = range(2)


@cache
def _weights(hands: int) -> Floats:
    """The polynomial of a pair that is split whenever it can be, up to so many hands.

    By power of z: the weights of a hand with any second card, and of one with no second pair card.
    """
    weights = np.zeros((2 * hands - 3, 2))
    for pairs, others, waiting in _runs(0, 0, hands):
        for power in range(others + 1):
            weights[pairs + power, _ANY_CARD] += waiting * (-1) ** power * comb(others, power)
        for power in range(others):
            weights[pairs + power, _OTHER_CARD] += others * (-1) ** power * comb(others - 1, power)
    return weights


def _runs(pairs: int, others: int, hands: int) -> Iterator[tuple[int, int, int]]:
    """Each run of second cards after which no resplit can follow.

    It is given as its pair cards, its other cards, and the hands still waiting for a second card.
    """
    waiting = 2 + pairs - others
    if waiting == 0 or 2 + pairs == hands:
        yield pairs, others, waiting
    else:
        yield from _runs(pairs + 1, others, hands)
        yield from _runs(pairs, others + 1, hands)


@lru_cache(maxsize=256)
def last_allowed(rules: Rules, card: int) -> Numbers:
    """By draw: the last of stand, hit and double that is open to a split hand of this card."""
    moves = np.where(totals([card]) == 21, STAND, HIT).astype(np.int16)
    for second in range(ACE, RANKS + 1):
        actions = allowed_actions(rules, (card, second), MAX_HANDS)
        last = DOUBLE if Action.DOUBLE in actions else HIT if Action.HIT in actions else STAND
        moves[draw_of([second])] = last
    return moves


def split_value(dealer: UpCard, unseen: Floats, card: int, moves: Numbers, hands: int) -> float:
    """The total of up to so many hands, each played by `moves`. `unseen` is without the pair."""
    shoes, dealt = _deal_second_cards(unseen, card - 1, len(moves), _weights(hands))
    return follow(dealer, shoes, start_of([card]), moves, dealt)


@kernel
def _deal_second_cards(
    unseen: Floats, pair_rank: int, draws: int, weights: Floats
) -> tuple[Floats, Floats]:
    """By power of z: the shoe, and the weight of each one-card draw from it."""
    shoes = np.zeros((len(weights), RANKS))
    dealt = np.zeros((len(weights), draws))
    chance = 1.0
    for gone in range(min(len(weights), int(unseen[pair_rank]) + 1)):
        for rank in range(RANKS):
            shoes[gone, rank] = unseen[rank] - (gone if rank == pair_rank else 0)
        left = shoes[gone].sum()
        for rank in range(RANKS):
            weight = weights[gone, _ANY_CARD]
            if rank != pair_rank:
                weight += weights[gone, _OTHER_CARD]
            odds = shoes[gone, rank] / left if left > 1 else np.nan
            dealt[gone, WITH_CARD[NO_CARDS, rank]] = weight * chance * odds
        chance *= shoes[gone, pair_rank] / left
    return shoes, dealt
