"""Stacked showdowns, through the server."""

import subprocess
import sys

import pytest

import croupier
from croupier import steps, v1
from croupier_server.domain.cards.card import PACK
from tests.harness.connect import Connect
from tests.harness.expect import codes, refused

BOARD = "Ah 7h 2s 9c Td"
SHOWDOWNS = {
    "the wheel is the lowest straight": (
        ("holdem", "3c 4d 5h Ks Kd"),
        ("As 2s", 2, "straight, five high", "5H 4D 3C 2S AS"),
        ("6c 2d", 1, "straight, six high", "6C 5H 4D 3C 2D"),
        ("Kh Qc", 3, "three of a kind, kings", "KS KD KH QC 5H"),
    ),
    "a straight does not go round the corner": (
        ("holdem", "Qc Kd Ah 7s 8d"),
        ("2s 3s", 1, "ace high", "AH KD QC 8D 7S"),
    ),
    "the board plays": (
        ("holdem", "Tc Jd Qh Ks Ad"),
        ("As Ac", 1, "straight, ace high", "AD KS QH JD TC"),
        ("2c 3d", 1, "straight, ace high", "AD KS QH JD TC"),
    ),
    "kickers decide, and a tie takes up two places": (
        ("holdem", BOARD),
        ("As Qd", 3, "pair of aces", "AH AS QD TD 9C"),
        ("Ac Kd", 1, "pair of aces", "AH AC KD TD 9C"),
        ("Ad Ks", 1, "pair of aces", "AH AD KS TD 9C"),
    ),
    "a sixth card is no kicker, and a third pair may be": (
        ("holdem", "Ah Ad 8s 8c 5d"),
        ("4c 3c", 2, "two pair, aces and eights", "AH AD 8S 8C 5D"),
        ("6c 6d", 1, "two pair, aces and eights", "AH AD 8S 8C 6C"),
        ("2c 2d", 2, "two pair, aces and eights", "AH AD 8S 8C 5D"),
    ),
    "stud has no board": (
        ("holdem", ""),
        ("6c 6d 6h Ks Kd Kh 2c", 4, "full house, kings full of sixes", "KS KD KH 6C 6D"),
        ("As 2s 3s 4s 5s 6s Ah", 1, "straight flush, six high", "6S 5S 4S 3S 2S"),
        ("Ad 2d 3d 4d 5d 9d Qd", 2, "straight flush, five high", "5D 4D 3D 2D AD"),
        ("7c 7d 7h 7s 8c 8d Jc", 3, "four of a kind, sevens", "7C 7D 7H 7S JC"),
    ),
    "draw has five cards": (
        ("holdem", ""),
        ("10♥ J♥ Q♥ K♥ ace of hearts", 1, "royal flush", "AH KH QH JH TH"),
        ("2c9cJc4c7c", 2, "flush, jack high", "JC 9C 7C 4C 2C"),
    ),
    "Omaha plays two of the hand, not one or none": (
        ("omaha", "Kh Qh 9h 5h 2h"),
        ("Ah As 7c 8d", 2, "pair of aces", "AH AS KH QH 9H"),
        ("3h 4h 7d 8c", 1, "flush, king high", "KH QH 9H 4H 3H"),
        ("Ac 6s 7s 8s", 3, "ace high", "AC KH QH 9H 8S"),
    ),
    "Omaha plays two of the hand, not three or four": (
        ("omaha", "Kh 8d 3s"),
        ("9c 9d 9h 9s", 1, "pair of nines", "9C 9D KH 8D 3S"),
        ("Ah Qh Jh Th 2c 4c", 2, "ace high", "AH KH QH 8D 3S"),
    ),
}


@pytest.mark.parametrize("name", SHOWDOWNS)
def test_a_showdown(client, name):
    (game, board), *rows = SHOWDOWNS[name]
    ranked = client.rank_hands([row[0] for row in rows], board=board, game=game).hands
    told = [(hand.place, hand.text, " ".join(codes(hand.cards))) for hand in ranked]
    assert told == [row[1:] for row in rows]


def test_a_pack_makes_23_hands(client):
    hands = [PACK[start : start + 2] for start in range(5, 51, 2)]
    assert len(client.rank_hands(hands, board=PACK[:5]).hands) == 23
    with refused("LIMIT_EXCEEDED", "hands in a showdown is 23, and this is 24"):
        client.rank_hands([*hands, PACK[3:5]], board=PACK[:3])


@pytest.mark.parametrize(
    ("hands", "board", "game", "saying"),
    [
        ([], BOARD, "holdem", "at least one hand"),
        (["As Kd"], "", "holdem", r"too few cards in hands\[0\], 2; with no board, .* 5 to 7"),
        (["As Kd", ""], BOARD, "holdem", r"too few cards in hands\[1\], 0"),
        (["As", "Kd"], BOARD, "holdem", r"too few cards in hands\[0\], 1; .* has 2 unless"),
        (["As Kd Qc Jc"], BOARD, "holdem", r"too many cards in hands\[0\], 4; .* Omaha"),
        (["As Kd"], f"{BOARD} 3c", "holdem", "too many cards in board, 6"),
        (["As Kd"], BOARD, "omaha", r"too few cards in hands\[0\], 2; an Omaha hand has 4 to 6"),
        (["As Kd Qc Jc 3c 4c 5c"], BOARD, "omaha", r"too many cards in hands\[0\], 7"),
        (["As Kd Qc Jc"], "Ah 7h", "omaha", "too few cards in board, 2"),
        (["As Kd"], BOARD, "razz", "choose from holdem, omaha"),
        (["As Kd"], BOARD, 9, "Set game to one of POKER_GAME_HOLDEM"),
    ],
)
def test_a_showdown_of_the_wrong_shape_is_refused(client, hands, board, game, saying):
    with refused("INVALID_REQUEST", saying):
        client.rank_hands(hands, board=board, game=game)


@pytest.mark.parametrize(
    ("hands", "board", "saying"),
    [
        (["As Kd", "2c 3c", "K♦ 4c"], BOARD, r"KD is given twice, in hands\[0\] and hands\[2\];"),
        (["As Kd", "7h 3c"], BOARD, r"7H is given twice, in board and hands\[1\];"),
        (["As As"], BOARD, r"AS is given twice, in hands\[0\];"),
        (["As Kd"], "2c 3c 2c", "2C is given twice, in board;"),
        (["As Kd", "2c ZZ"], BOARD, r"In hands\[1\]: 'ZZ' at position 4 is not a card"),
        (["As Kd"], "A K Q", "In board: 'A' at position 1 is not a card"),
        (["As X1"], BOARD, r"In hands\[0\]: 'X1' at position 4 is a joker"),
    ],
)
def test_a_bad_card_is_refused_with_its_hand(client, hands, board, saying):
    with refused("INVALID_CARD", saying):
        client.rank_hands(hands, board=board)


def test_cards_from_a_view_are_ranked_unless_one_is_unseen(client):
    game = client.create_game(cards="As Ad 2c 3c 4c 9h Ah", piles={"deck": [], "ada": ["ada"]})
    game.play(steps.deal("deck", ["ada"], count=7))
    seen = list(game.get(viewer="ada").piles[1].cards)
    assert client.rank_hands([seen]).hands[0].category == v1.POKER_CATEGORY_THREE_OF_A_KIND
    with refused("INVALID_CARD", "'unseen' at position 16"):
        client.rank_hands([[*seen[:5], *game.get().piles[1].cards[5:]]])


@pytest.mark.parametrize("hands", [{"ada": "As Kd"}, [7], [[None]]])
def test_what_is_no_list_of_cards_is_a_wrong_type(client, hands):
    with pytest.raises(croupier.WrongTypeError):
        client.rank_hands(hands, board=BOARD)


def test_over_http(server):
    with Connect(server.http) as http:
        reply = http.call("CardService/RankHands", {"hands": ["As Kd", "7c 7d"], "board": BOARD})
    assert [hand["place"] for hand in reply["hands"]] == [2, 1]


def test_the_server_does_not_import_the_evaluator_to_start():
    code = "import sys, croupier_server.serving.lifecycle; sys.exit('pokerkit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
