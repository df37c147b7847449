"""The ways that a round can begin: an up card, and two cards for the player."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from croupier_server.analysis.exact.checks import check_counts
from croupier_server.analysis.exact.dealer import CARDS
from croupier_server.analysis.exact.dealer_tables import UpCard, up_card
from croupier_server.analysis.exact.draws import COPIES, Floats, draw_of
from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.blackjack.totals import ACE, TEN

HANDS = list(combinations_with_replacement(CARDS, 2))
DRAWS = np.array([draw_of(hand) for hand in HANDS])
ACE_TEN = HANDS.index((ACE, TEN))
PAIRS = {card: HANDS.index((card, card)) for card in CARDS}

_LOW_RANK, _HIGH_RANK = np.array(HANDS).T - 1
_IS_PAIR = _LOW_RANK == _HIGH_RANK


class Deal(NamedTuple):
    """One up card's share of the rounds. `chances` and `no_natural` are by each of HANDS."""

    up: int
    dealer: UpCard
    shoe: Floats
    """Without the up card."""
    chances: Floats
    """Of this up card together with the hand."""
    no_natural: Floats

    @property
    def in_play(self) -> Floats:
        return self.no_natural if self.dealer.peeked else np.ones(len(HANDS))

    def without_pair(self, card: int) -> Floats:
        unseen = self.shoe.copy()
        unseen[card - 1] -= 2
        return unseen

    def lost_to_the_peek(self) -> float:
        """The bets that a natural takes before play, which the values of hands leave out."""
        losing = self.chances * (1 - self.in_play)
        return float(losing.sum() - losing[ACE_TEN])


def deals(rules: Rules, counts: Sequence[int]) -> Iterator[Deal]:
    check_counts(counts, least=4)
    cards = sum(counts)
    for up in CARDS:
        if counts[up - 1] == 0:
            continue
        dealer = up_card(rules, up)
        shoe = np.array(counts, np.float64)
        shoe[up - 1] -= 1
        ways = shoe[_LOW_RANK] * (shoe[_HIGH_RANK] - _IS_PAIR) * (2 - _IS_PAIR)
        chances = ways * counts[up - 1] / (cards * (cards - 1) * (cards - 2))
        no_natural = np.ones(len(HANDS))
        if (rank := dealer.natural_rank) >= 0:
            no_natural -= (shoe[rank] - COPIES[DRAWS, rank]) / (cards - 3)
        yield Deal(up, dealer, shoe, chances, no_natural)
