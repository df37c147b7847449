"""One chart, laid out and saved in many ways, always reads the same."""

import pickle
import re

import pytest

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.strategy.chart import UP_CARDS, HandKind, Row
from croupier_server.files import read_chart
from tests.files.sample_chart import (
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
        for kind in HandKind
        for line in [
            *opening(kind),
            *([card(row.number) if kind is HandKind.PAIR else str(row.number), *codes(row)]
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
    "numbers as decimals": grid(lambda row: as_cards(row) + ".0" * (row.kind is HandKind.HARD)),
    "text as formulas": grid(lambda row: f'="{as_cards(row)}"'),
    "spaces of other kinds": CLEAN.replace(",", " ")
    .replace(" Dh", "\u00a0Dh")
    .replace(" S", "\tS"),
    "a terminal's colours": CLEAN.replace("Dh", "\x1b[30;42mDh\x1b[0m"),
    "invisible padding": CLEAN.replace(",", "\u00a0,\u200b"),
    "as the terminal prints it": "Rules: vegas\n\n"
    + re.sub(r"(?m)^(Soft 12|Pair 2)", rf"\n  {'  '.join(UP_LABELS)}\n\1", CLEAN)
    .replace("Hand", "")
    .replace(",", "  ")
    + "\nH hit, S stand, D double, P split, U surrender. A small letter is the fallback.\n",
    "spaces, with words in the ranges": with_ranges(
        "8 or less,", "Hard 13 to 14,", "18 and up,"
    ).replace(",", " "),
    "markdown titles": re.sub(
        r"(?m)^(?!#)(.+)$",
        r"|\1|",
        sections(lambda kind: [[f"## {kind} hands"], ["", *UP_LABELS], ["---"] * 11]),
    ).replace(",", "|"),
    "markdown emphasis": CLEAN.replace("Hard 9", "__Hard 9__").replace(",Ds", ",`Ds`"),
    "an ace and a range": re.sub("Soft 21.*\n", "", CLEAN).replace("Soft 20", '"A, 9-10"'),
    "an ace and a range, without quotes": CLEAN.replace("Soft 13", "A,2-3"),
    "either of two hands": re.sub("(Soft 14|Pair 3|Hard 14).*\n", "", CLEAN)
    .replace("Soft 13", "Soft 13 or 14")
    .replace("Hard 13", "13 or 14")
    .replace("Pair 2", '"2,2 or 3,3"'),
    "a letter after the total": grid(lambda row: f"{row.number}{row.kind[0].upper()}"),
    "pairs by total, aces as 22": re.sub(
        r"Pair (\d+)", lambda pair: f"Pair {2 * int(pair[1])}", CLEAN
    ).replace("Pair A", "Pair 22"),
    "totals that no hand has": CLEAN.replace("Hard 4", "2-4") + "Hard 22" + ",S" * 10,
    "true-or-false columns": one_to_a_row(
        ["player_sum", "dealer_card", "action", "usable_ace", "is_pair"],
        lambda row, *rest: [
            str(row.number),
            *rest,
            str(row.kind is HandKind.SOFT),
            str(int(row.kind is HandKind.PAIR)),
        ],
    ),
    "hands across, in sections": text(
        line
        for kind in HandKind
        for line in zip(
            [kind, *UP_LABELS],
            *([card(row.number), *codes(row)] for row in USUAL_ROWS if row.kind is kind),
            strict=True,
        )
    ),
    "a section for surrender": CLEAN.replace(",Uh", ",H").replace(",Us", ",S")
    + text([["Late surrender", *UP_LABELS]])
    + "17,,,,,,,,,,SUR\n16,-,-,-,-,-,-,-,Y,Y,Y\n15,N,N,N,N,N,N,N,N,yes,R\n",
    "surrender in the title": "Late surrender\n" + CLEAN,
    "no insurance": CLEAN + "Insurance,,,,,,,,,,N\n",
    "a legend in one line": "H,Hit,S,Stand,D,Double\n" + CLEAN + "Key,H,Hit,S,Stand,P,Split\n",
    "advice and settings below": CLEAN + "Split 8s\nRules,H17,DAS,LS,RSA\nPays 3:2,Yes\n",
    "a sentence below spaces": CLEAN.replace(",", " ")
    + "Warning: With no rules, this is the game simple: no blackjacks or splits.",
    "figures below": CLEAN + "Dealer busts,35%,37%,40%,42%,42%,26%,24%,23%,21%,12%\n",
    "a row given twice alike": CLEAN + "12,H,H,S,S,S,H,H,H,H,H\n",
}


def test_the_reference_layout_gives_the_plays_that_it_names():
    assert CHART.plays[Row(HandKind.HARD, 17), 1] == (Action.SURRENDER, Action.STAND)
    assert CHART.plays[Row(HandKind.SOFT, 19), 6] == (Action.DOUBLE, Action.STAND)
    assert CHART.plays[Row(HandKind.PAIR, 8), 1] == (Action.SURRENDER, Action.SPLIT, Action.HIT)
    assert pickle.loads(pickle.dumps(CHART)) == CHART


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_the_same(layout):
    assert read_chart(LAYOUTS[layout].encode()) == CHART


def test_rows_that_charts_leave_out_have_the_obvious_plays():
    short = re.sub(r"(Hard (4|20|21)|Soft (12|20|21)),.*\n", "", CLEAN)
    assert short.count("\n") == CLEAN.count("\n") - 6
    assert read_chart(short.encode()) == CHART


def test_private_codes_are_read_once_they_are_given():
    private = CLEAN.replace("Ds", "B").replace("Uh", "x").replace("Us", "U").replace(",H", ",0")
    meanings = {"B": "Ds", "X": "surrender", "U": "Us", "0": "H"}
    assert read_chart(private.encode(), meanings) == CHART


def test_a_private_code_may_mean_yes_or_no():
    depends = re.sub("Pair 5,.*", "Pair 5" + ",Y/N" * 10, CLEAN)
    assert read_chart(depends.encode(), {"Y/N": "N"}) == CHART


def test_a_pair_that_is_not_split_surrenders_with_its_total():
    eights = re.sub("Pair 8,.*", "Pair 8" + ",N" * 10, CLEAN) + "surrender 16,,,,,,Y,,,,\n"
    assert read_chart(eights.encode()).plays[Row(HandKind.PAIR, 8), 7] == (
        Action.SURRENDER,
        Action.HIT,
    )


def test_pairs_may_be_left_out_where_the_rules_do_not_split():
    chart = read_chart(re.sub("Pair.*", "", CLEAN).encode(), splits=False)
    assert chart.plays == {(row, up): CHART.plays[row.as_total, up] for row, up in CHART.plays}
    assert read_chart(CLEAN.encode(), splits=False) == CHART


def test_a_private_code_overrides_a_standard_one():
    assert read_chart(CLEAN.replace("Ds", "D").encode(), {"D": "Ds"}) == CHART
