"""Short ways to say what a test expects."""

import csv
from contextlib import contextmanager
from pathlib import Path

import pytest

import croupier
from croupier_server.domain.errors import Refusal


@contextmanager
def refused(reason, saying=None):
    """The block is refused for this reason, by the domain or through the SDK."""
    with pytest.raises((Refusal, croupier.CroupierError), match=saying) as caught:
        yield caught
    actual = caught.value.reason
    assert getattr(actual, "name", actual) == reason


def codes(cards):
    return [card.code for card in cards]


def kinds(events):
    return [event.WhichOneof("kind") for event in events]


def reference_rows(name):
    with (Path(__file__).parents[1] / "reference" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def stand_to_the_end(seat):
    while actions := seat.legal_actions():
        seat.act("stand" if "stand" in actions else "decline")
