"""Cards and requirements in the forms that their source documents write."""

import pytest

import croupier
from croupier import v1


@pytest.mark.parametrize(
    ("value", "suit", "code"),
    [
        ("A", "spades", "AS"),
        ("T", "diamonds", "TD"),
        ("10", "Hearts", "TH"),
        ("Queen", "C", "QC"),
        (9, "♥", "9H"),
        ("A", v1.SUIT_CLUBS, "AC"),
        (v1.RANK_JACK, v1.SUIT_CLUBS, "JC"),
        (None, "hearts", "AH"),
        ("X", "hearts", ""),
        ("11", "hearts", ""),
        (14, "hearts", ""),
        ("", "hearts", ""),
        ("AS", "hearts", ""),
        ("A", "stars", ""),
        ("A", "", ""),
        ("A", v1.SUIT_UNSPECIFIED, ""),
        ("A", 9, ""),
    ],
)
def test_a_card_is_a_value_and_a_suit(client, value, suit, code):
    card = client.make_card(value, suit)
    assert (card.code, card.error_flag) == (code, not code)


def test_a_value_or_suit_of_the_wrong_type_is_named(client):
    with pytest.raises(croupier.WrongTypeError, match="`suit`"):
        client.make_card("A", ["spades"])
    with pytest.raises(croupier.WrongTypeError, match="`card`"):
        client.make_card(1.5, "spades")


def test_take_card_says_why_it_added_nothing(client):
    hand = client.create_hand()
    taken = hand.take_card("ZZ")
    assert (taken.had_room, taken.added) == (True, False)
    assert "'ZZ' at position 1 is not a card; write one like AS" in taken.why_not_added
    assert "is illegal" in hand.take_card(client.make_card("ZZ")).why_not_added
    assert hand.take_card("AS").why_not_added == ""
    client.create_deck(packs=2).deal([hand], count=99)
    taken = hand.take_card("AS")
    assert (taken.had_room, taken.added) == (False, False)
    assert "the limit is 100; play some first" in taken.why_not_added


@pytest.mark.parametrize("text", ["3S", "2C,8V", "6L", "S@P", "2C@N2", ""])
def test_parsed_requirements_go_wherever_requirements_do(client, text):
    parsed = client.parse_requirements(text)
    assert client.format_requirements(parsed) == text
    assert client.describe_requirements(parsed) == parsed.description
    assert client.check_requirements(parsed, node_lists={"N2": []}).met == (not text)


def test_a_message_of_the_wrong_type_is_named(client):
    with pytest.raises(croupier.WrongTypeError, match=r"not a v1.ScoreCardsResponse\.$"):
        client.format_requirements(client.score_cards("A 6"))
