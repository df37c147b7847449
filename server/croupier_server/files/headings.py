"""A row of headings, which gives columns their roles, such as "hand", "up" and "play".

A table of column names maps each role to a regular expression. That must match all the letters of
a heading, in lower case, so `Dealer's up card` is matched as `dealersupcard`.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from croupier_server.files.lines import Line

HAND_COLUMNS = {
    "hand": "(?=.)(?:players?|your|my)?(?:hands?)?(?:totals?|value|cards|sum|points)?",
    "up": "(?:points)?(?:dealers?(?:up)?|up)(?:card|shows|showing)?(?:value|points)?|vs|against",
}
KIND_COLUMNS = {
    "kind": "(?:hand)?(?:kind|type|category|section)",
    "pair": "(?:is)?pair|cansplit",
    "soft": "(?:is)?soft|use?ableace",
    "hard": "(?:is)?hard",
}

_NOT_LETTERS = re.compile("[^a-z]")


class Heading(NamedTuple):
    line: Line
    named: dict[str, int]
    """The column of each role that the line names."""
    up_cards: dict[int, int]
    """The up card over each column of a grid. It is empty where there is one play to a row."""

    @property
    def play_columns(self) -> list[int]:
        return list(self.up_cards) or [self.named["play"]]

    def is_label(self, column: int) -> bool:
        return column not in self.up_cards and column != self.named.get("play")

    def cell(self, line: Line, role: str) -> str:
        """What a line below this heading holds for a role, or "" if it holds nothing."""
        return line.cells.get(self.named.get(role, -1), "")


def named_columns(line: Line, names: Mapping[str, str]) -> dict[str, int]:
    """The first column that the line names for each role."""
    named: dict[str, int] = {}
    for column, cell in line.cells.items():
        if len(cell) > 1:
            letters = _NOT_LETTERS.sub("", cell.casefold())
            for role, pattern in names.items():
                if re.fullmatch(pattern, letters):
                    named.setdefault(role, column)
    return named
