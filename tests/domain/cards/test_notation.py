import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier_server.domain.cards.card import PACK, RANKS, Card
from croupier_server.domain.cards.notation import parse_cards, parse_ranks
from croupier_server.domain.errors import Refusal
from tests.harness.effort import count
from tests.harness.expect import refused

NAMES = ["ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
WORDS = dict(zip(RANKS, [*NAMES, "jack", "queen", "king"], strict=True))
SYMBOLS = {"C": "♣♧", "D": "♦♢", "H": "♥♡❤", "S": "♠♤"}


def spellings(code):
    rank, letter = code
    suit = Card.from_code(code).suit.value
    symbols = [symbol + style for symbol in SYMBOLS[letter] for style in ("", "\ufe0f")]
    signs = [rank, "10", "0"] if rank == "T" else [rank]
    found = [unicodedata.lookup(f"PLAYING CARD {WORDS[rank]} OF {suit}".upper())]
    found += [f"{r} of {s}" for r in [*signs, WORDS[rank]] for s in [suit, *symbols]]
    found += [text for r in signs for s in [letter, *symbols] for text in (r + s, s + r)]
    found += [text for r in signs for s in symbols for text in (f"{r} {s}", f"{s} {r}")]
    return found


@pytest.mark.parametrize("ranks_alone", [False, True])
def test_every_spelling_of_every_card_in_any_case(ranks_alone):
    for code in PACK:
        for text in spellings(code):
            for cased in (text, text.lower(), text.upper(), text.title()):
                assert parse_cards(cased, ranks_alone=ranks_alone) == [code], cased


@given(st.data(), st.lists(st.sampled_from(PACK), max_size=8))
def test_lists_mix_spellings_and_separators(data, cards):
    separator = data.draw(st.sampled_from([",", ";", " ", ", ", "\u00a0", "\u3000", "\n", "\t"]))
    text = separator.join(data.draw(st.sampled_from(spellings(code))) for code in cards)
    assert parse_cards(text) == cards


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AsKh", "AS KH"),
        ("10h10d0c", "TH TD TC"),
        ("S5CT", "5S TC"),
        ("A♠K♥", "AS KH"),
        ("♠A ♥K", "AS KH"),
        ("A ♠ K ♥", "AS KH"),
        ("🂡🂾", "AS KH"),
        ("", ""),
        ("[2c 9d] [Jh]", "2C 9D JH"),
        ("['2c', '9d', 'Jh']", "2C 9D JH"),
        ('["2C","9D","JH"]', "2C 9D JH"),
        ("2c|9d/Jh", "2C 9D JH"),
        ("(“2c”) {‘9d’}", "2C 9D"),
        ("[5♧][10♢]", "5C TD"),
        ("[ 7 ❤ ] , [ 2 ♠ ]", "7H 2S"),
        ("7❤\ufe0f 2♠", "7H 2S"),
    ],
)
def test_lists_with_little_between_the_cards(text, expected):
    assert parse_cards(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [("T 6", "T 6"), ("10,a", "T A"), ("88", "8 8"), ("T ♠A", "T AS"), ("Ace three", "A 3")],
)
def test_ranks_alone_where_suits_do_not_matter(text, expected):
    assert parse_cards(text, ranks_alone=True) == expected.split()


@pytest.mark.parametrize(
    ("text", "piece", "position"),
    [
        ("AS 1H", "1H", 4),
        ("AsKx", "Kx", 3),
        ("T 6", "T", 1),
        ("11S", "11S", 1),
        ("ace of cups", "ace", 1),
        ("AS 🂬", "🂬", 4),
        ("🃏", "🃏", 1),
        ("Aſ", "Aſ", 1),
        ("\u212aH", "\u212aH", 1),
        ("５S", "５S", 1),
    ],
)
def test_a_refusal_names_the_piece_and_its_position(text, piece, position):
    with refused("INVALID_CARD", f"'{piece}' at position {position} "):
        parse_cards(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2S,X1", "2S X1"), ("x2AS", "X2 AS"), ("joker", "X"), ("[Joker]", "X"), ("🃏🃟🂿", "X X X")],
)
def test_only_games_have_jokers(text, expected):
    assert parse_cards(text, jokers=True) == expected.split()
    for ranks_alone in (False, True):
        with refused("INVALID_CARD", "is a joker, and only games have them"):
            parse_cards(text, ranks_alone=ranks_alone)


@pytest.mark.parametrize(
    ("text", "letter"),
    [("9d 2\u0441", "0441, Cyrillic Small Letter Es"), ("\u039aH", "039A, Greek Capital")],
)
def test_a_letter_that_only_looks_right_is_named(text, letter):
    with refused("INVALID_CARD", letter):
        parse_cards(text)


def test_an_ace_may_be_given_by_its_value_but_a_total_is_not_read_as_one():
    assert parse_cards("11 6, [1]", ranks_alone=True) == ["A", "6", "A"]
    for text in ("16", "21", "111", "1H"):
        with refused("INVALID_CARD"):
            parse_cards(text, ranks_alone=True)
    with refused("INVALID_CARD", "'11' at position 6 is not a rank"):
        parse_ranks("9 10 11")


def test_a_list_has_at_most_a_thousand_cards():
    assert len(parse_cards("AS" * 1000)) == 1000
    with refused("LIMIT_EXCEEDED", "1,000"):
        parse_cards("AS" * 1001)


@settings(max_examples=count(100, 500))
@given(st.text() | st.text("AKTs10h♠ of,\ufe0fſ🂡ace"), st.booleans())
def test_any_text_gets_cards_or_a_short_refusal(text, ranks_alone):
    try:
        cards, refusal = parse_cards(text, ranks_alone=ranks_alone), ""
    except Refusal as error:
        cards, refusal = [], str(error)
    assert set(cards) <= {*PACK, *RANKS}
    assert len(refusal) < 400
