import hashlib
import math
import re
from collections import Counter

import pytest

from croupier import fairness
from croupier_server.domain import shuffling
from croupier_server.domain.blackjack.dealing import new_shoe
from croupier_server.domain.blackjack.shoe import complete_stack, shoe_order
from croupier_server.domain.cards.card import PACK
from tests.harness.expect import refused
from tests.harness.servers import ROOT

PAGE = (ROOT / "docs/reference/fairness.md").read_text(encoding="utf-8")
VECTORS = [
    [cell.strip() for cell in line.split("|")[1:-1]]
    for line in PAGE.splitlines()
    if re.search(r"`[0-9a-f]{16}` \|$", line)
]
SHUFFLES = 5200


@pytest.mark.parametrize("order_of", [shoe_order, fairness.shoe_order])
def test_the_server_and_the_verifier_match_the_published_vectors(order_of):
    assert len(VECTORS) == 6
    for seeds, decks, stack, withheld, first, digest in VECTORS:
        seed_list = re.findall("`(.+?)`", seeds)
        order = order_of(
            bytes(range(32)), seed_list, int(decks), stack=stack.split(), withheld=withheld.split()
        )
        assert order[:8] == first.split()
        assert hashlib.sha256("".join(order).encode()).hexdigest()[:16] == digest.strip("`")


def sigmas_from_even(orders):
    """How far the chi-square of cards over positions lies above what chance gives."""
    counts = Counter(cell for order in orders for cell in enumerate(order))
    even = SHUFFLES / 52
    chi = sum((counts[place, code] - even) ** 2 / even for place in range(52) for code in PACK)
    freedom = 51 * 51
    # Each shuffle fills every row and column once, which scales the statistic by 52/51.
    return (chi * 51 / 52 - freedom) / math.sqrt(2 * freedom)


def test_every_card_is_equally_likely_in_every_position():
    orders = (shoe_order(new_shoe(n, 1, None).secret, [], 1) for n in range(SHUFFLES))
    assert abs(sigmas_from_even(orders)) < 3


def test_the_shuffle_is_even_without_the_cut_to_hide_a_bias():
    orders = (shuffling.Chance.from_seed(n).shuffled(list(PACK)) for n in range(SHUFFLES))
    assert abs(sigmas_from_even(orders)) < 3


def test_the_same_measure_catches_a_shuffle_that_swaps_with_any_position():
    def biased(chance):
        order = list(PACK)
        for place in range(52):
            other = chance.below(52)
            order[place], order[other] = order[other], order[place]
        return order

    assert sigmas_from_even(biased(shuffling.Chance.from_seed(n)) for n in range(SHUFFLES)) > 10


def test_a_draw_has_no_modulo_bias():
    bound, chance = 3 * 2**30, shuffling.Chance.from_seed(1)
    low = sum(chance.below(bound) < bound // 3 for _ in range(3000))
    assert 900 < low < 1100  # taking every word modulo this bound would give about 1500


def test_withholding_one_copy_does_not_move_the_other():
    places = [
        shoe_order(new_shoe(n, 2, None).secret, [], 2, withheld=["AS"]).index("AS")
        for n in range(1000)
    ]
    assert sum(places) / len(places) == pytest.approx(51, abs=3)


def test_a_stack_comes_out_of_the_shoe_itself():
    stack = complete_stack(["T", "T", "TC", "A", "T"], decks=1)
    order = shoe_order(bytes(32), [], 1, stack)
    assert [code[0] for code in order[:5]] == list("TTTAT")
    assert sorted(order) == sorted(PACK)


@pytest.mark.parametrize("cards", [["AS", "AS"], ["A"] * 5, ["A"] * 4 + ["AH"]])
def test_a_stack_cannot_hold_more_than_the_shoe(cards):
    with refused("INVALID_CARD", "1-deck shoe"):
        complete_stack(cards, decks=1)
