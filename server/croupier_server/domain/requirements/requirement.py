"""One requirement of a Catan special item, in code and in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Item(StrEnum):
    SETTLEMENT = "S"
    CITY = "C"
    VICTORY_POINTS = "V"
    ROUTE_LENGTH = "L"


PIECES = (Item.SETTLEMENT, Item.CITY)

_NOUNS: dict[str, tuple[str, str]] = {
    Item.SETTLEMENT: ("settlement", "settlements"),
    Item.CITY: ("city", "cities"),
    Item.VICTORY_POINTS: ("victory point", "victory points"),
    Item.ROUTE_LENGTH: ("route segment", "route segments"),
}


@dataclass(frozen=True, slots=True)
class Requirement:
    """A minimum count of an item, and perhaps where one must be. `grammar` validates it."""

    req_type: str
    count: int = 1
    at_port: bool = False
    at_coord_list: str | None = None

    @property
    def place(self) -> str:
        """The location in words; empty if there is none."""
        if self.at_port:
            return "at a port"
        return f"on node list {self.at_coord_list}" if self.at_coord_list else ""

    def noun(self, count: int) -> str:
        one, many = _NOUNS[self.req_type]
        return one if count == 1 else many

    def describe(self) -> str:
        if self.req_type == Item.ROUTE_LENGTH:
            return f"a trade route of length {self.count}"
        items = f"{self.count} {self.noun(self.count)}"
        if not self.place:
            return items
        if self.count <= 1:
            return f"1 {self.noun(1)} {self.place}"
        return f"{items} (at least one {self.place})"

    def __str__(self) -> str:
        count = "" if self.count == 1 else self.count
        port = "@P" if self.at_port else ""
        node_list = f"@{self.at_coord_list}" if self.at_coord_list else ""
        return f"{count}{self.req_type}{port}{node_list}"


def format_requirements(requirements: Sequence[Requirement]) -> str:
    return ",".join(map(str, requirements))


def describe_requirements(requirements: Sequence[Requirement]) -> str:
    if not requirements:
        return "no requirements"
    *others, last = [requirement.describe() for requirement in requirements]
    return f"{', '.join(others)} and {last}" if others else last
