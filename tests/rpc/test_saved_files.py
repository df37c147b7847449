"""What the reader's own tests can't show: the way from the SDK to a worker."""

import json

import pytest

import croupier
from tests.harness.servers import ROOT

SAVED = ROOT / "tests" / "files" / "saved"


def test_a_workbook_is_read_as_its_text_is(client):
    assert client.read_chart(SAVED / "workbook.xlsx") == client.read_chart(SAVED / "base.csv")


@pytest.mark.parametrize("plays", [10, 100_000])
@pytest.mark.parametrize("sent_as", [str, str.encode])
def test_json_is_refused_as_json_even_past_the_limit_on_a_chart(client, plays, sent_as):
    with pytest.raises(croupier.InvalidArgumentError, match="JSON, which is not read"):
        client.read_chart(sent_as(json.dumps({"hard": ["H"] * plays})))
