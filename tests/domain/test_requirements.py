import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier_server.domain.errors import Refusal
from croupier_server.domain.requirements.checking import Board, Player, check
from croupier_server.domain.requirements.grammar import MAX_COUNT, parse_requirements
from croupier_server.domain.requirements.requirement import (
    Requirement,
    describe_requirements,
    format_requirements,
)
from tests.harness.effort import count
from tests.harness.expect import refused

COUNTS = st.integers(0, MAX_COUNT)
PIECES = st.sampled_from("SC")
REQUIREMENTS = st.one_of(
    st.builds(Requirement, st.sampled_from("SCVL"), COUNTS),
    st.builds(Requirement, PIECES, COUNTS, st.just(True)),
    st.builds(Requirement, PIECES, COUNTS, st.just(False), st.from_regex(r"\AN[1-9]\Z")),
)


@given(st.lists(REQUIREMENTS, max_size=6))
def test_parse_and_format_round_trip(requirements):
    assert parse_requirements(format_requirements(requirements)) == requirements


@settings(max_examples=count(100, 500))
@given(st.text() | st.text("019SCVLPN@, ſ٣"))
def test_any_text_gets_requirements_or_a_position(text):
    try:
        parsed, refusal = parse_requirements(text), None
    except Refusal as error:
        parsed, refusal = [], str(error)
    assert refusal is None or "at position" in refusal
    assert parse_requirements(format_requirements(parsed)) == parsed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2C,", r"a count or an item type \(S, C, V or L\) at position 4, but found the end"),
        ("2X", r"Expected an item type .* at position 2, but found 'X'"),
        ("C@N0", r"a location \(P, or N1 to N9\) at position 3"),
        ("2V@N1", r"only S and C take a location\) at position 3"),
        ("2CP", "@, a comma or the end at position 3"),
        ("1 2V", "an item type .* at position 3"),
        (" 2147483648V", "at most 2147483647 at position 2"),
    ],
)
def test_an_error_names_the_position_and_what_was_expected(text, message):
    with refused("INVALID_REQUIREMENT", message):
        parse_requirements(text)


def test_the_constructor_does_not_validate():
    assert str(Requirement("X", -3, True, "N0")) == "-3X@P@N0"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no requirements"),
        ("S@P", "1 settlement at a port"),
        ("6L", "a trade route of length 6"),
        ("2C@N2,8V", "2 cities (at least one on node list N2) and 8 victory points"),
        ("3S,C,V", "3 settlements, 1 city and 1 victory point"),
    ],
)
def test_descriptions(text, words):
    assert describe_requirements(parse_requirements(text)) == words


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("2S", ""),
        ("3S", "1 more settlement"),
        ("2S@P", ""),
        ("C@P", "a city at a port"),
        ("0C@P", "a city at a port"),
        ("3C@P", "2 more cities, with one at a port"),
        ("C@N1", ""),
        ("S@N1", "a settlement on node list N1"),
        ("S@N2", "a settlement on node list N2"),
        ("4V", ""),
        ("6V", "2 more victory points"),
        ("6L", "1 more route segment"),
    ],
)
def test_a_check_says_what_is_missing(text, missing):
    player = Player(frozenset({1, 2}), frozenset({3}), victory_points=4, route_length=5)
    board = Board(frozenset({2}), {"N1": frozenset({3}), "N2": frozenset()})
    result = check(*parse_requirements(text), player, board)
    assert (result.met, result.missing) == (not missing, missing)


def test_an_undefined_node_list_is_an_error_even_with_no_pieces():
    with refused("UNDEFINED_NODE_LIST", "N3"):
        check(*parse_requirements("C@N3"), Player(), Board())
