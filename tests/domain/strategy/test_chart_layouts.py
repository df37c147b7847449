"""One chart, laid out and saved in many ways, always reads the same."""

import pickle
import re

import pytest

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.strategy.chart import UP_CARDS, Kind, Row
from croupier_server.domain.strategy.chart_csv import read_chart
from tests.domain.strategy.sample_chart import (
    CHART,
    CLEAN,
    UP_LABELS,
    USUAL_ROWS,
    as_cards,
    card,
    codes,
    grid,
    text,
)

NAMES = ["Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"]
WORDS = {"H": "Hit", "S": "Stand", "D": "Double", "P": "Split", "U": "Surrender"}
CODE = re.compile(r"(?<=,)[HSDPU][hsp]*\b")


def sections(opening):
    return text(
        line
        for kind in Kind
        for line in [
            *opening(kind),
            *([card(row.number) if kind is Kind.PAIR else str(row.number), *codes(row)]
              for row in USUAL_ROWS if row.kind is kind),
            [],
        ]
    )  # fmt: skip


def one_to_a_row(heading, fields):
    return text(
        [heading]
        + [fields(row, card(up), *codes(row, [up])) for up in UP_CARDS for row in USUAL_ROWS]
    )


def with_ranges(low, middle, high):
    short = re.sub(r"Hard (4|5|6|7|14|19|20|21),.*\n", "", CLEAN)
    return short.replace("Hard 8,", low).replace("Hard 13,", middle).replace("Hard 18,", high)


LAYOUTS = {
    "kind and number, with spaces after commas": grid(
        lambda row: f"{row.kind.title()}{card(row.number) if row.kind == 'pair' else row.number}",
        separator=", ",
    ),
    "kind in a last column, rows in any order": text(
        [["Player", *UP_LABELS, "Type"]]
        + [[as_cards(row, ":"), *codes(row), row.kind.title()] for row in reversed(USUAL_ROWS)]
    ),
    "named up cards with faces, semicolons and carriage returns": grid(
        as_cards,
        heading=["Player", *NAMES, "Jack", "Queen", "King", "Ace"],
        ups=[*range(2, 11), 10, 10, 10, 1],
        separator=";",
        ending="\r",
    ),
    "empty corner and T": grid(lambda row: as_cards(row, ten="T"), ["", *"23456789TA"]),
    "no corner": grid(as_cards, UP_LABELS),
    "ace first": grid(as_cards, ["Hand", "A", *UP_LABELS[:-1]], ups=range(1, 11)),
    "ace as 11": grid(lambda row: f'"{as_cards(row, ",", ace="11")}"', ["", *UP_LABELS[:-1], "11"]),
    "quoted cards": grid(lambda row: f'"{as_cards(row, ", ")}"'),
    "cards without their quotes": grid(lambda row: as_cards(row, ",")),
    "dashed cards": grid(lambda row: as_cards(row, "–")),
    "a letter for the kind": grid(lambda row: f"{row.kind[0].upper()}{row.number}"),
    "long headings": grid(as_cards, ["Your hand", *(f"Dealer {up}" for up in UP_LABELS)]),
    "sections with headings": sections(lambda kind: [[f"{kind} hands"], ["", *UP_LABELS]]),
    "sections named in the corner": sections(lambda kind: [[kind.upper(), *UP_LABELS]]),
    "sections under one heading": text([["Hand", *UP_LABELS]]) + sections(lambda kind: [[kind]]),
    "one row per cell": one_to_a_row(
        ["player_hand", "dealer_upcard", "action"], lambda row, *rest: [as_cards(row), *rest]
    ),
    "one row per cell, with a kind": one_to_a_row(
        ["Move", "Hand type", "Dealer", "Total"],
        lambda row, up, code: [code, row.kind, up, str(row.number)],
    ),
    "ranges": with_ranges("5-8,", "13 to 14,", "18+,"),
    "ranges in words": with_ranges("8 or less,", "Hard 14-13,", "18 and up,"),
    "ranges in signs": with_ranges("≤8,", "13–14,", ">=18,"),
    "ranges of soft hands": re.sub("Soft 14.*\n", "", CLEAN).replace("Soft 13", "A2-A3"),
    "remarks that agree": CLEAN.replace("Soft 18", "A7 (18)").replace("Soft 17", "17 (soft)"),
    "whole words": CODE.sub(lambda code: "/".join(map(WORDS.get, code[0].upper())), CLEAN),
    "sentences": CLEAN.replace("Ds", '"Double if allowed, otherwise stand"'),
    "other letters": CLEAN.replace("Dh", "D").replace("Uh", "R").replace("Uph", "Rsph"),
    "lower case": CLEAN.lower(),
    "upper case": CLEAN.upper(),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": grid(as_cards, separator="   "),
    "markdown": re.sub(r"(?m)^(.+)$", r"| \1 |", CLEAN.replace(",", " | ")),
    "a hint of the separator": "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "title, blanks and legend": "Six decks, soft 17 hit\n\n,,,\n" + CLEAN + "\nP,Split\nH,Hit\n",
    "blank rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "a margin and notes": re.sub(r"(?m)^(.+)$", r",\1,,see below", CLEAN),
    "a comment": CLEAN.replace("Soft 12", "# Hard 16,H,H,H,H,H,H,H,H,H,H\nSoft 12"),
    "numbers as decimals": grid(lambda row: as_cards(row) + ".0" * (row.kind is Kind.HARD)),
    "text as formulas": grid(lambda row: f'="{as_cards(row)}"'),
    "invisible padding": CLEAN.replace(",", "\u00a0,\u200b"),
    "a row given twice alike": CLEAN + "12,H,H,S,S,S,H,H,H,H,H\n",
}


def test_the_reference_layout_gives_the_plays_that_it_names():
    assert CHART.plays[Row(Kind.HARD, 17), 1] == (Action.SURRENDER, Action.STAND)
    assert CHART.plays[Row(Kind.SOFT, 19), 6] == (Action.DOUBLE, Action.STAND)
    assert CHART.plays[Row(Kind.PAIR, 8), 1] == (Action.SURRENDER, Action.SPLIT, Action.HIT)
    assert pickle.loads(pickle.dumps(CHART)) == CHART


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_the_same(layout):
    assert read_chart(LAYOUTS[layout].encode()) == CHART


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman"]
)
def test_each_encoding_reads_the_same(encoding):
    assert read_chart(f"Stratégie – base\n{CLEAN}".encode(encoding)) == CHART


def test_rows_that_charts_leave_out_have_the_obvious_plays():
    short = re.sub(r"(Hard (4|20|21)|Soft (12|20|21)),.*\n", "", CLEAN)
    assert short.count("\n") == CLEAN.count("\n") - 6
    assert read_chart(short.encode()) == CHART


def test_private_codes_are_read_once_they_are_given():
    private = CLEAN.replace("Ds", "B").replace("Uh", "x").replace("Us", "U").replace(",H", ",0")
    meanings = {"B": "Ds", "X": "surrender", "U": "Us", "0": "H"}
    assert read_chart(private.encode(), meanings) == CHART


def test_a_private_code_overrides_a_standard_one():
    assert read_chart(CLEAN.replace("Ds", "D").encode(), {"D": "Ds"}) == CHART
