"""Parsing `[count] itemType [@ location]`, separated by commas."""

import re

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import MAX_REQUIREMENT_BYTES, MAX_REQUIREMENTS, check_limit
from croupier_server.domain.requirements.requirement import PIECES, Requirement

MAX_COUNT = 2**31 - 1

_COUNT = re.compile("[0-9]+")
_ITEM = re.compile("[SCVLscvl]")
_AT = re.compile("@")
_LOCATION = re.compile("[Pp]|[Nn][1-9](?![0-9])")
_COMMA = re.compile(",")


def parse_requirements(text: str) -> list[Requirement]:
    size = len(text.encode(errors="replace"))
    check_limit("bytes in a requirement string", size, MAX_REQUIREMENT_BYTES)
    check_limit("requirements", text.count(",") + 1, MAX_REQUIREMENTS)
    reader = _Reader(text)
    if reader.finished:
        return []
    requirements = [_read_requirement(reader)]
    while not reader.finished:
        if not reader.take(_COMMA):
            raise reader.expected(_what_may_follow(requirements[-1]))
        requirements.append(_read_requirement(reader))
    return requirements


def check_requirement(requirement: Requirement) -> None:
    """Refuse a requirement that the grammar cannot express."""
    try:
        valid = parse_requirements(str(requirement)) == [requirement]
    except Refusal:
        valid = False
    if not valid:
        raise Refusal(
            Reason.INVALID_REQUIREMENT,
            f"{quote(str(requirement))} is not a requirement: give a count of 0 or more, and at "
            "most one location (a port, or N1 to N9), for settlements and cities only.",
        )


def _read_requirement(reader: "_Reader") -> Requirement:
    start = reader.position
    digits = reader.take(_COUNT)
    count = int(digits) if digits else 1
    if count > MAX_COUNT:
        reader.position = start
        raise reader.expected(f"a count of at most {MAX_COUNT}")
    item = reader.take(_ITEM)
    if not item:
        raise reader.expected(f"{'' if digits else 'a count or '}an item type (S, C, V or L)")
    if item not in PIECES or not reader.take(_AT):
        return Requirement(item, count)
    location = reader.take(_LOCATION)
    if not location:
        raise reader.expected("a location (P, or N1 to N9)")
    if location == "P":
        return Requirement(item, count, at_port=True)
    return Requirement(item, count, at_coord_list=location)


def _what_may_follow(last: Requirement) -> str:
    if last.req_type not in PIECES:
        return "a comma or the end (only S and C take a location)"
    return "a comma or the end" if last.place else "@, a comma or the end"


class _Reader:
    """A cursor over the text, which skips spaces."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._move_to(0)

    @property
    def finished(self) -> bool:
        return self.position == len(self._text)

    def take(self, part: re.Pattern[str]) -> str:
        match = part.match(self._text, self.position)
        if not match:
            return ""
        self._move_to(match.end())
        return match[0].upper()

    def expected(self, what: str) -> Refusal:
        found = "the end" if self.finished else quote(self._text[self.position :])
        return Refusal(
            Reason.INVALID_REQUIREMENT,
            f"Expected {what} at position {self.position + 1}, but found {found}.",
        )

    def _move_to(self, position: int) -> None:
        while position < len(self._text) and self._text[position].isspace():
            position += 1
        self.position = position
