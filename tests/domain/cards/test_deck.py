import copy
import random
from collections import Counter

import pytest

from croupier_server.domain.cards.card import PACK, Card
from croupier_server.domain.cards.deck import Deck, packs
from croupier_server.domain.cards.hand import Hand
from croupier_server.domain.errors import Refusal
from croupier_server.domain.shuffling import Chance
from tests.harness import effort


def random_move(rng, deck, hands):
    chance, hand, count = (
        Chance.from_seed(rng.getrandbits(64)),
        rng.choice(hands),
        rng.randint(0, 40),
    )
    named = rng.choices(deck.out + rng.sample(PACK, 1), k=rng.randint(1, 4))
    indexes = [rng.randint(0, hand.num_cards) for _ in range(2)]
    other = rng.choice([one for one in hands if one is not hand])
    return rng.choice(
        [
            lambda: deck.shuffle(chance),
            lambda: deck.cut(chance, rng.choice([None, count])),
            lambda: deck.draw(count // 4, from_bottom=rng.random() < 0.5),
            lambda: deck.deal(rng.sample(hands, rng.randint(1, 3)), count),
            lambda: deck.take_back(named, hands, to_bottom=rng.random() < 0.5),
            lambda: deck.take_back(named[:1], [hand], held_only=True),
            lambda: rng.random() < 0.2 and deck.gather(hands, chance),
            lambda: hand.take_card(Card.from_code(named[0])),
            lambda: hand.play_card(indexes[0]),
            lambda: hand.pass_cards(indexes, other),
        ]
    )


@pytest.mark.parametrize("seed", range(effort.count(4, 20)))
def test_cards_are_conserved_and_a_refused_move_changes_nothing(seed):
    rng = random.Random(seed)
    decks = [Deck("one", packs(1)), Deck("two", packs(rng.randint(2, 8)))]
    contents = [Counter(deck.remaining) for deck in decks]
    hands = [Hand() for _ in range(3)]
    for _ in range(100):
        before = copy.deepcopy((decks, hands))
        try:
            random_move(rng, rng.choice(decks), hands)()
        except Refusal:
            assert (decks, hands) == before
        for deck, cards in zip(decks, contents, strict=True):
            assert Counter(deck.remaining + deck.out) == cards
            held = [card.code for hand in hands for card in hand.held if card.deck_id == deck.id]
            assert Counter(held) <= Counter(deck.out)
        assert all(hand.num_cards <= Hand.MAX_CARDS for hand in hands)


def test_a_returned_card_comes_from_the_first_hand_that_has_it_from_this_deck():
    deck, hands = Deck("one", ["AS"] * 4), [Hand(), Hand()]
    hands[0].take_card(Card.from_code("AS"))
    deck.deal(hands, 2)
    deck.take_back(["AS"] * 3, hands)
    assert [[card.deck_id for card in hand.held] for hand in hands] == [[""], ["one"]]
    assert (deck.out, deck.remaining) == (["AS"], ["AS"] * 3)
