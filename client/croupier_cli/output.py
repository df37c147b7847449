"""Where results and remarks go. Colour follows the terminal, and NO_COLOR."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from google.protobuf import json_format
from google.protobuf.message import Message
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from croupier import v1

# Markup is off, so that a player's name is never read as a style.
console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
remarks = Console(highlight=False, markup=False, emoji=False, soft_wrap=True, stderr=True)

_SUITS = {"C": ("♣", "green"), "D": ("♦", "red"), "H": ("♥", "red"), "S": ("♠", "cyan")}


def note(remark: str) -> None:
    remarks.print(remark, style="dim")


def working() -> AbstractContextManager[object]:
    return remarks.status("Working it out. A new install first compiles its kernels.")


def print_json(message: Message) -> None:
    print(
        json_format.MessageToJson(
            message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
        )
    )


def grid(*headings: str) -> Table:
    """A table with a label on the left and figures to its right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left")
    return table


def cards_text(cards: Iterable[v1.Card]) -> Text:
    return Text(", ").join(map(card_text, cards))


def card_text(card: v1.Card) -> Text:
    symbol, colour = _SUITS[card.code[1]]
    return Text.assemble((card.code[0].replace("T", "10") + symbol, f"bold {colour}"))
