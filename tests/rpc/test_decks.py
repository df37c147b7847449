import pytest

from tests.expect import codes, refused

SEEDED = ["JS", "KC", "6S", "3C", "6D"]


def test_a_deck_is_made_of_packs_or_ranks_or_given_cards(client):
    assert client.create_deck(packs=8).get().size == 416
    euchre = client.create_deck(ranks="9 10 J Q K A").draw(24)
    assert {code[0] for code in codes(euchre)} == set("9TJQKA")
    assert codes(client.create_deck(cards="KH AS KH").draw(3)) == ["KH", "AS", "KH"]
    assert codes(client.create_deck(shuffle=False).draw(2)) == ["AC", "2C"]
    assert client.create_deck().draw(52) != client.create_deck().draw(52)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"packs": 0}, "INVALID_REQUEST"),
        ({"packs": 9}, "LIMIT_EXCEEDED"),
        ({"ranks": "AS"}, "INVALID_CARD"),
        ({"cards": "A"}, "INVALID_CARD"),
        ({"cards": "AS", "packs": 1}, "INVALID_REQUEST"),
        ({"shuffle": False, "seed": 1}, "INVALID_REQUEST"),
        ({"seed": -1}, "INVALID_REQUEST"),
    ],
)
def test_a_deck_that_makes_no_sense_is_refused(client, options, reason):
    with refused(reason):
        client.create_deck(**options)


def test_a_seed_gives_the_same_order_in_every_release(client):
    deck = client.create_deck(seed=42)
    assert codes(deck.draw(5)) == SEEDED
    deck.gather(seed=42)
    assert codes(deck.draw(5)) == SEEDED


def test_cutting_drawing_and_returning(client):
    deck = client.create_deck(cards="AS 2S 3S 4S 5S 6S")
    deck.cut(2)
    assert codes(deck.draw(2)) == ["3S", "4S"]
    assert codes(deck.draw(2, from_bottom=True)) == ["2S", "AS"]
    with refused("CARD_NOT_OUT"):
        deck.return_cards("AS 5S")
    deck.return_cards("AS 3S")
    assert codes(deck.return_cards("4S", to_bottom=True).out) == ["2S"]
    with refused("NOT_ENOUGH_CARDS"):
        deck.draw(6)
    assert codes(deck.draw(5)) == ["AS", "3S", "5S", "6S", "4S"]


def test_a_deal_goes_round_robin(client):
    deck, hands = client.create_deck(cards="AS 2S 3S 4S"), [client.create_hand() for _ in "ab"]
    dealt = deck.deal(hands, count=2)
    assert [codes(hand.cards) for hand in dealt.hands] == [["AS", "3S"], ["2S", "4S"]]


def test_of_two_copies_the_loose_one_comes_back_unless_a_hand_is_named(client):
    deck, hand = client.create_deck(cards="AS AS"), client.create_hand()
    deck.deal([hand])
    deck.draw()
    deck.return_cards("AS")
    assert hand.get().num_cards == 1
    deck.draw()
    deck.return_cards("AS", from_hand=hand)
    assert hand.get().num_cards == 0
    with refused("CARD_NOT_HELD"):
        deck.return_cards("AS", from_hand=hand)
