from itertools import cycle

import pytest

from croupier import v1
from tests.harness.expect import codes, refused
from tests.harness.sample_runs import CARD_RUN, HAND_RUN


def test_the_sample_run_of_card(client):
    def make(**card):
        return client.stubs.card.MakeCard(v1.MakeCardRequest(card=card or None)).card.text

    printed = [make(), make(code="XH"), make(rank=v1.RANK_JACK, suit=v1.SUIT_CLUBS)]
    printed += [make(rank=99), make(rank=v1.RANK_QUEEN), make(code="jack of clubs")]
    assert printed == CARD_RUN


def test_the_sample_run_of_hand(client):
    hand = client.create_hand()
    for code in cycle(["3C", "TC", "9H"]):
        if not hand.take_card(code).had_room:
            break
    printed = ["Hand full", "After deal", hand.get().text, "Testing inspectCard()"]
    printed += [hand.inspect_card(2).text, hand.inspect_card(100).text]
    while hand.get().num_cards:
        printed.append(f"Playing {hand.play_card().text}")
    assert [*printed, "After playing all cards", hand.get().text] == HAND_RUN


def test_a_card_in_a_reply_has_every_form(client):
    expected = v1.Card(rank=v1.RANK_TEN, suit=v1.SUIT_HEARTS, code="TH", text="T of hearts")
    assert client.parse_cards("10♥") == [expected]
    assert client.make_card(expected) == expected


@pytest.mark.parametrize(
    ("cards", "score"),
    [("A 6", (17, True, False)), ("A A 9 K", (21, False, False)), ("KS QS 2", (22, False, True))],
)
def test_scoring(client, cards, score):
    scored = client.score_cards(cards)
    assert (scored.total, scored.soft, scored.bust) == score


@pytest.mark.parametrize(
    "card",
    [
        v1.Card(),
        v1.Card(code="1S"),
        v1.Card(code="AS KS"),
        v1.Card(code="AS", rank=v1.RANK_KING),
        v1.Card(rank=v1.RANK_KING),
        v1.Card(rank=14, suit=v1.SUIT_CLUBS),
        v1.Card(code="AS", error_flag=True),
    ],
)
def test_an_illegal_card_is_passed_over_by_take_card_and_refused_elsewhere(client, card):
    hand = client.create_hand()
    taken = hand.take_card(card)
    assert (taken.had_room, taken.added, taken.hand.version) == (True, False, 1)
    with refused("INVALID_CARD"):
        hand.play_card(card)


def test_the_further_hand_moves(client):
    hand, other = client.create_hand(), client.create_hand()
    for code in ["KC", "2H", "AS", "TD", "2C"]:
        hand.take_card(code)
    assert codes(hand.sort().cards) == ["AS", "2C", "2H", "TD", "KC"]
    assert codes(hand.shuffle(seed=7).cards) == codes(hand.shuffle(seed=7).cards)
    hand.sort(aces_high=True)
    assert (hand.play_card(0).code, hand.play_card("ten of diamonds").code) == ("2C", "TD")
    assert codes(hand.pass_cards(other, "AS").to_hand.cards) == ["AS"]
    assert codes(hand.pass_cards(other, indexes=[1]).hand.cards) == ["2H"]
    with refused("CARD_NOT_HELD"):
        hand.play_card("AS")
    with refused("INVALID_REQUEST"):
        hand.pass_cards(hand, "2H")
    assert other.reset_hand().text == "Hand = ( )"
    assert other.play_card().error_flag
