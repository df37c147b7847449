"""Bytes to cells, however a spreadsheet or a person saved them."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import check_limit

MAX_CELLS = 10_000

_SEPARATORS = ",;\t| "
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = re.compile("[\x1a\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_DASH = re.compile("[\u2010-\u2015\u2212]")
_WHOLE_NUMBER = re.compile(r"0?([0-9]{1,5})(?:\.0+|,00?)?")
_WRAPPING = " \"'‘’“”"
_LONGEST_CELL = 64


class Line(NamedTuple):
    number: int
    """As a spreadsheet numbers its rows: from 1, blank ones included."""
    cells: dict[int, str]
    """The cells that hold something, by column from 0."""

    def place(self, column: int) -> str:
        return f"row {self.number}, column {column + 1}"


def chart_refusal(message: str) -> Refusal:
    return Refusal(Reason.INVALID_CHART, message)


def readings(data: bytes) -> Iterator[list[Line]]:
    """The file's lines under each separator that it may be using, the likeliest first."""
    text = _INVISIBLE.sub("", _decode(data)).rstrip()
    for separator in _SEPARATORS:
        if separator in text:
            yield _lines(text, separator)


def tidy(cell: str) -> str:
    """Without padding, typographic variants, or what spreadsheets put around text and numbers."""
    cell = unicodedata.normalize("NFKC", cell.strip()[:_LONGEST_CELL])
    cell = " ".join(_DASH.sub("-", cell).split()).removeprefix('="').strip(_WRAPPING)
    number = _WHOLE_NUMBER.fullmatch(cell)
    return number[1] if number else cell


def _decode(data: bytes) -> str:
    if data.startswith(_WORKBOOKS):
        raise chart_refusal("This is a workbook or an archive; save the chart as CSV.")
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    if data.count(0) > len(data) / 4:
        little_endian = data[1::2].count(0) > data[::2].count(0)
        return data.decode("utf-16-le" if little_endian else "utf-16-be", errors="replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")


def _lines(text: str, separator: str) -> list[Line]:
    records = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    lines, filled, number = [], 0, 0
    try:
        for number, record in enumerate(records, start=1):
            if not any(record):
                continue
            filled += len(record) - record.count("")
            check_limit("filled cells in a chart", filled, MAX_CELLS)
            tidied = ((column, tidy(cell)) for column, cell in enumerate(record) if cell)
            if cells := {column: cell for column, cell in tidied if cell}:
                lines.append(Line(number, cells))
    except csv.Error:
        raise chart_refusal(
            f"Row {number + 1} has a cell too long to be part of a chart; check its quotes."
        ) from None
    return lines
