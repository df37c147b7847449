from itertools import cycle

import pytest

from croupier_server.domain.cards.card import Card, Suit
from croupier_server.domain.cards.hand import Hand, HeldCard
from tests.harness.expect import refused
from tests.harness.sample_runs import CARD_RUN, HAND_RUN


def hand_of(text):
    return Hand([HeldCard(code) for code in text.split()])


def held(hand):
    return " ".join(card.code for card in hand.held)


def test_the_sample_run_of_card():
    cards = [Card(), Card("X", Suit.HEARTS), Card("J", Suit.CLUBS)]
    printed = [str(card) for card in cards]
    assert not cards[0].set("1", Suit.SPADES)
    assert cards[1].set("Q", Suit.SPADES)
    assert printed + [str(card) for card in cards] == CARD_RUN


def test_the_sample_run_of_hand():
    hand = Hand()
    for card in cycle([Card("3", Suit.CLUBS), Card("T", Suit.CLUBS), Card("9", Suit.HEARTS)]):
        if not hand.take_card(card):
            break
    printed = ["Hand full", "After deal", str(hand), "Testing inspectCard()"]
    printed += [str(hand.inspect_card(2)), str(hand.inspect_card(100))]
    while hand.num_cards:
        printed.append(f"Playing {hand.play_card()}")
    assert [*printed, "After playing all cards", str(hand)] == HAND_RUN


@pytest.mark.parametrize("value", ["", "1", "10", "A2", "a", None, 7])
def test_a_bad_value_sets_the_flag(value):
    assert Card(value, Suit.CLUBS).error_flag


def test_cards_are_equal_when_every_field_is():
    assert Card() == Card("A", Suit.SPADES)
    assert Card() != Card("A", Suit.CLUBS)
    assert Card("X") != Card("Y")


def test_the_error_flag_is_read_only():
    with pytest.raises(AttributeError):
        Card().error_flag = True


def test_a_hand_keeps_a_copy_and_gives_copies():
    hand, card = Hand(), Card("3", Suit.CLUBS)
    hand.take_card(card)
    card.set("K", Suit.HEARTS)
    hand.inspect_card(0).set("Q", Suit.HEARTS)
    assert held(hand) == "3C"


def test_an_illegal_card_is_not_added_but_only_a_full_hand_says_no():
    hand = Hand()
    assert hand.take_card(Card("X"))
    assert hand.num_cards == 0
    assert not hand_of("AS " * 100).take_card(Card("X"))


@pytest.mark.parametrize("index", [-1, 2, 99])
def test_a_bad_index_gives_an_illegal_card(index):
    hand = hand_of("AS KH")
    assert hand.inspect_card(index).error_flag
    assert hand.play_card(index).error_flag
    assert held(hand) == "AS KH"


def test_an_empty_hand_plays_an_illegal_card():
    hand = hand_of("AS KH")
    hand.reset_hand()
    assert hand.play_card().error_flag


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "AS 2C 2H TD KC"),
        ({"aces_high": True}, "2C 2H TD KC AS"),
        ({"by_suit": True}, "2C KC TD 2H AS"),
    ],
)
def test_sorting(options, expected):
    hand = hand_of("KC 2H AS TD 2C")
    hand.sort(**options)
    assert held(hand) == expected


def test_a_pass_moves_all_the_cards_or_none():
    giver, receiver = hand_of("AS KH AS 2D"), hand_of("3C " * 98)
    with refused("HAND_FULL"):
        giver.pass_cards([0, 1, 2], receiver)
    with refused("CARD_NOT_HELD"):
        giver.pass_cards([0, 4], receiver)
    with refused("CARD_NOT_HELD"):
        giver.find(["KH", "KH"])
    assert giver.pass_cards(giver.find(["2D", "AS"]), receiver) == ["2D", "AS"]
    assert (held(giver), held(receiver)[-5:]) == ("AS KH", "2D AS")
