"""Bytes to cells, however a spreadsheet or a person saved them."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.limits import MAX_CHART_BYTES, check_limit

MAX_CELLS = 10_000
ZIP_MARK = b"PK\x03\x04"

_SEPARATORS = ",;\t| "
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WORKBOOKS = (ZIP_MARK, b"\xd0\xcf\x11\xe0")
_INVISIBLE = re.compile("[\0\x1a\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]|\x1b\\[[0-9;]*m")
"""Characters that show as nothing, and a terminal's colours."""
_SPACE = re.compile("[\t\u00a0\u2000-\u200a\u202f\u3000]")
_SPREADSHEET_ERROR = re.compile("#N/[A-Z]|#[A-Z/0]+[!?]|#{4,}")
_WORD = re.compile(f"[^{_SEPARATORS}]+")
_DASH = re.compile("[\u2010-\u2015\u2212]")
_WHOLE_NUMBER = re.compile(r"0?([0-9]{1,5})(?:\.0+|,00?)?")
_WRAPPING = " \"'‘’“”"
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,3}|`)([^*_`].*?)\1")
_JSON = re.compile(r"""\s*(?:\{\s*["'\d}]|\[\s*[\[{"])""")
_NOT_LETTERS = re.compile("[^a-z]")
_LONGEST_CELL = 64
_LISTED = 5
"""How many further faults of one kind a refusal names."""


class Line(NamedTuple):
    number: int
    """As a spreadsheet numbers its rows: from 1, blank ones included."""
    cells: dict[int, str]
    """The cells that hold something, by column from 0."""
    sheet: str = ""
    """The name of its sheet, in a workbook that has several."""
    turned: bool = False
    """Whether this is really a column of the file, so that its cells go by row."""

    @property
    def first(self) -> str:
        return next(iter(self.cells.values()))

    @property
    def words(self) -> list[str]:
        """Split at every separator, for a line that may not use the file's own."""
        return _WORD.findall(" ".join(self.cells.values()))

    @property
    def is_comment(self) -> bool:
        return self.first.startswith("#") and not _SPREADSHEET_ERROR.fullmatch(self.first)

    @property
    def is_sheet_title(self) -> bool:
        """Each sheet of a workbook starts with its name, as row 0."""
        return self.number == 0

    @property
    def crossing(self) -> str:
        return "row" if self.turned else "column"

    @property
    def name(self) -> str:
        return self._on_sheet(f"{'column' if self.turned else 'row'} {self.number}")

    def place(self, column: int) -> str:
        down, across = (column + 1, self.number) if self.turned else (self.number, column + 1)
        return self._on_sheet(f"row {down}, column {across}")

    def _on_sheet(self, place: str) -> str:
        return f"{place} of the sheet {quote(self.sheet)}" if self.sheet else place


Saved = bytes | list[Line]
"""A text file as it was saved, or the lines of a workbook."""


def chart_refusal(message: str) -> Refusal:
    return Refusal(Reason.INVALID_CHART, message)


def listed(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - _LISTED} more" if len(every) > _LISTED else ""
    return ", ".join(every[:_LISTED]) + more


def check_file(data: bytes) -> None:
    """JSON is refused as such before its size is, since a smaller file would do no better."""
    if _JSON.match(_decode(data[:1024]).lstrip("\ufeff")):
        raise chart_refusal("This is JSON, which is not read; save the table as CSV.")
    check_limit("bytes in a chart", len(data), MAX_CHART_BYTES)


def named_columns(line: Line, names: Mapping[str, re.Pattern[str]]) -> dict[str, int]:
    """The first column for each role, where `names` match a heading's letters in lower case."""
    named: dict[str, int] = {}
    for column, cell in line.cells.items():
        if len(cell) > 1:
            letters = _NOT_LETTERS.sub("", cell.casefold())
            for role, pattern in names.items():
                if pattern.fullmatch(letters):
                    named.setdefault(role, column)
    return named


def readings(saved: Saved) -> Iterator[list[Line]]:
    """The file's lines under each separator that it may be using, the likeliest first."""
    if isinstance(saved, list):
        yield saved
        return
    check_file(saved)
    if saved.startswith(_WORKBOOKS):
        raise chart_refusal("This kind of workbook is not read; save it as .xlsx or CSV.")
    text = _INVISIBLE.sub("", _decode(saved)).rstrip()
    for separator in _SEPARATORS:
        if separator == " ":
            text = _SPACE.sub(" ", text)
        if separator in text:
            yield _lines(text, separator)


def tidy(cell: str) -> str:
    """Without padding, typographic variants, or what spreadsheets put around text and numbers."""
    cell = unicodedata.normalize("NFKC", cell.strip()[:_LONGEST_CELL])
    cell = " ".join(_DASH.sub("-", cell).split()).removeprefix('="').strip(_WRAPPING)
    if emphasised := _EMPHASIS.fullmatch(cell):
        cell = emphasised[2]
    number = _WHOLE_NUMBER.fullmatch(cell)
    return number[1] if number else cell


def _decode(data: bytes) -> str:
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
