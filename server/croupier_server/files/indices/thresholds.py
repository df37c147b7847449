"""An index, with the sign or words that say on which side of it a play applies."""

import re
from typing import NamedTuple

_SPELLINGS = {
    ">=": r">=|=>|≥|\+|gte|ge|at least|at or (?:above|over)"
    r"|(?:or|and|&) (?:more|up|higher|above|over|greater)",
    "<=": r"<=|=<|≤|-|lte|le|at most|at or (?:below|under)"
    r"|(?:or|and|&) (?:less|down|lower|below|under)",
    ">": ">|gt|above|over|(?:more|greater|higher) than",
    "<": "<|lt|below|under|(?:less|lower) than",
}
_COUNT_NAME = re.compile(r"\b(?:(?:if|when|at) )?(?:tc|rc|(?:true |running )?count|index)(?![a-z])")
_INDEX = re.compile(r"([^0-9]*?)([+-]?) ?([0-9]{1,5})(?:[.,]00?)?([^0-9]*)")
_HEADING_SIGN = re.compile("[<>≤≥=]+")


class Threshold(NamedTuple):
    number: int
    sign: str
    """One of >=, >, <= and <, or "" if the table gives none."""

    @property
    def downwards(self) -> bool:
        return self.sign.startswith("<")

    @property
    def lowest_above(self) -> int:
        """The lowest count on the upper side, which is what an `IndexPlay` calls its index."""
        return self.number + (self.sign in (">", "<="))


def sign_of(words: str) -> str | None:
    """The sign that words such as `or higher` stand for: "" for no words, and None if unknown."""
    words = _COUNT_NAME.sub("", words.casefold()).replace("_", " ").strip(" :")
    if words in ("", "at"):
        return ""
    return next((sign for sign, spelt in _SPELLINGS.items() if re.fullmatch(spelt, words)), None)


def column_sign(cell: str) -> str | None:
    """In a column of directions, as in a heading, `above` is the side that has the index."""
    return ">=" if cell.casefold() in ("above", "over") else sign_of(cell)


def heading_sign(title: str) -> str:
    """The sign in a heading such as `TC >=`."""
    return sign_of("".join(_HEADING_SIGN.findall(title))) or ""


def threshold(cell: str) -> Threshold | None:
    """Read an index such as `3`, `+3 or higher`, `TC < 0` or `-1-`."""
    if not (match := _INDEX.fullmatch(cell)) or match[1].strip() in ("+", "-"):
        return None
    before, after = sign_of(match[1]), sign_of(match[4])
    # A sign after the number, as in `3 >`, could face either way.
    if before is None or after is None or (before and after) or _HEADING_SIGN.search(match[4]):
        return None
    return Threshold(int(match[2] + match[3]), before or after)
