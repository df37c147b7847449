import pytest

from croupier import v1
from tests.harness.expect import reference_rows, refused


@pytest.mark.parametrize("row", reference_rows("requirements.csv"), ids=lambda row: row["input"])
def test_reference_strings(client, row):
    if row["expected"] == "ERROR":
        with refused("INVALID_REQUIREMENT", "Expected .* at position"):
            client.parse_requirements(row["input"])
    else:
        parsed = client.parse_requirements(row["input"])
        assert parsed.text == client.format_requirements(parsed.requirements) == row["expected"]
        assert parsed.description == client.describe_requirements(parsed.requirements)


def test_an_unset_count_is_one(client):
    requirement = v1.Requirement(req_type=v1.ITEM_TYPE_CITY, at_coord_list="n2")
    assert client.format_requirements([requirement]) == "C@N2"


@pytest.mark.parametrize(
    "fields",
    [
        {"req_type": v1.ITEM_TYPE_VICTORY_POINTS, "at_port": True},
        {"req_type": v1.ITEM_TYPE_CITY, "count": -1},
        {"req_type": v1.ITEM_TYPE_CITY, "at_port": True, "at_coord_list": "N1"},
        {"req_type": v1.ITEM_TYPE_CITY, "at_coord_list": "N1,S"},
        {"req_type": v1.ITEM_TYPE_CITY, "at_coord_list": "P"},
    ],
)
def test_a_message_that_the_grammar_cannot_express_is_refused(client, fields):
    with refused("INVALID_REQUIREMENT"):
        client.format_requirements([v1.Requirement(**fields)])


def test_a_check_answers_for_each_requirement(client):
    result = client.check_requirements(
        "2C@N2,S@P,8V", cities=[1, 2], victory_points=6, ports=[1], node_lists={"N2": [2]}
    )
    assert not result.met
    assert [(check.met, check.have, check.missing) for check in result.checks] == [
        (True, 2, ""),
        (False, 0, "1 more settlement, with one at a port"),
        (False, 6, "2 more victory points"),
    ]
    with refused("UNDEFINED_NODE_LIST"):
        client.check_requirements("C@N1", cities=[1])
    with refused("INVALID_REQUEST", "both a settlement and a city"):
        client.check_requirements("C", cities=[1], settlements=[1])


def test_a_check_is_answered_at_every_limit_at_once_and_refused_just_past_each(client):
    nodes = list(range(1000))
    most = {
        "settlements": nodes,
        "cities": [-1 - node for node in nodes],
        "ports": nodes,
        "node_lists": {f"N{number}": nodes for number in range(32)},
    }
    text = ",".join(["S@P", "C@N9"] * 50)
    checks = client.check_requirements(text, **most).checks
    assert [check.met for check in checks] == [True, False] * 50
    with refused("LIMIT_EXCEEDED", "requirements is 100, and this is 101"):
        client.check_requirements(f"{text},V", **most)
    for name, too_much in [
        *((name, range(5000, 6001)) for name in ("settlements", "cities", "ports")),
        ("node_lists", {"N9": range(1001)}),
        ("node_lists", most["node_lists"] | {"more": []}),
    ]:
        with refused("LIMIT_EXCEEDED"):
            client.check_requirements(text, **most | {name: too_much})
