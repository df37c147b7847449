"""The ranking, against the known counts and against a brute force that shares nothing with it."""

import random
from collections import Counter
from itertools import combinations

import pytest

from croupier_server.domain.cards.card import PACK
from croupier_server.domain.cards.poker_strengths import Category, Strengths
from croupier_server.domain.cards.showdown import PokerGame, Showdown
from tests.harness import effort

COUNTS = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 36 + 4]
DISTINCT = [1277, 2860, 858, 858, 10, 1277, 156, 156, 10]
GROUPS = {(2, 1, 1, 1): 1, (2, 2, 1): 2, (3, 1, 1): 3, (3, 2): 6, (4, 1): 7}


@pytest.fixture(scope="module")
def strengths():
    return Strengths()


def value(code):
    return "23456789TJQKA".index(code[0]) + 2


def worth(five):
    """The category's number and then the ranks that break ties, straight from the rules."""
    values = [value(code) for code in five]
    values.sort(key=lambda one, all=tuple(values): (all.count(one), one), reverse=True)
    if category := GROUPS.get(tuple(Counter(values).values())):
        return category, values
    if values == [14, 5, 4, 3, 2]:
        values = [5, 4, 3, 2, 1]
    straight, flush = values[0] - values[4] == 4, len({code[1] for code in five}) == 1
    return 8 if straight and flush else 5 if flush else 4 if straight else 0, values


def playable(hand, board, game):
    fives = map(set, combinations(hand + board, 5))
    return [five for five in fives if game == "holdem" or len(five.intersection(hand)) == 2]


@pytest.mark.long
def test_every_five_card_hand(strengths):
    counts, distinct, royal = Counter(), set(), 0
    for five in combinations(PACK, 5):
        (hand,) = Showdown([five], [], PokerGame.HOLDEM).rank(strengths)
        counts[hand.category] += 1
        distinct.add((hand.category, *(code[0] for code in hand.cards)))
        royal += hand.text == "royal flush"
    assert (counts.total(), royal) == (2_598_960, 4)
    assert [counts[category] for category in Category] == COUNTS
    assert [sum(one[0] is category for one in distinct) for category in Category] == DISTINCT


@pytest.mark.parametrize(
    ("game", "held", "shared"),
    [
        ("holdem", 2, 5),
        ("holdem", 2, 3),
        ("holdem", 7, 0),
        ("omaha", 4, 5),
        ("omaha", 4, 3),
        ("omaha", 6, 4),
    ],
)
def test_random_showdowns_agree_with_a_brute_force(strengths, game, held, shared):
    chance = random.Random(f"{game} {held} {shared}")
    # Packs with few ranks or suits make the rare hands and the ties common.
    packs = [PACK, PACK[:26], [code for code in PACK if code[0] in "A23456K"]]
    for _ in range(effort.count(30, 600)):
        cards = list(chance.choice(packs))
        chance.shuffle(cards)
        board = cards[:shared]
        hands = [cards[at : at + held] for at in range(shared, len(cards) - held + 1, held)][:9]
        choices = [playable(hand, board, game) for hand in hands]
        best = [max(map(worth, fives)) for fives in choices]
        ranked = Showdown(hands, board, PokerGame(game)).rank(strengths)
        for hand, fives, (category, values) in zip(ranked, choices, best, strict=True):
            assert hand.place == 1 + sum(other > (category, values) for other in best)
            assert hand.category is list(Category)[category]
            assert set(hand.cards) in fives
            assert worth(hand.cards) == (category, values)
            assert [value(code) for code in hand.cards] == [14 if v == 1 else v for v in values]
