"""The cells of an Excel workbook, read within limits because a small archive can be a zip bomb."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from operator import itemgetter

from openpyxl.reader.excel import ExcelReader

from croupier_server.domain.errors import Refusal
from croupier_server.domain.limits import check_limit
from croupier_server.files.lines import MAX_CELLS, Line, chart_refusal, tidy

MAX_UNPACKED_BYTES = 4 * 1024 * 1024
MAX_PARTS = 200
MAX_SHEETS = 20
MAX_ROWS = 10_000
MAX_SPANNED_CELLS = 1_000_000
"""Rows and cells are both counted over all sheets. Blank ones count too, except for the rows
after a sheet's last filled one: LibreOffice may save an empty row at the very end."""
_LAST_ROW = 1_048_576

_WAY_OUT = "save it as .xlsx or CSV."


def workbook_lines(data: bytes) -> list[Line]:
    """The lines of every visible sheet in turn. A formula gives the value saved with it."""
    try:
        _check_archive(data)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns about styles, which are not read
            return list(_lines(data))
    except Refusal:
        raise
    except Exception:  # the library lets through whatever a damaged part makes it raise
        raise chart_refusal(
            f"This archive is not a workbook that can be read; {_WAY_OUT}"
        ) from None


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        check_limit("parts in a workbook", len(parts), MAX_PARTS)
        unpacked = sum(part.file_size for part in parts)
        check_limit("unpacked bytes in a workbook", unpacked, MAX_UNPACKED_BYTES)
        for part in parts:
            # Only these methods are unpacked a piece at a time, whatever size a part claims.
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise chart_refusal(f"This archive is packed as no workbook is; {_WAY_OUT}")
            with archive.open(part) as opened:
                content = opened.read(part.file_size + 1)
            # A document type can define entities that expand without bound (an XML bomb).
            if b"<!DOCTYPE" in content.replace(b"\0", b""):
                raise chart_refusal(f"This workbook has a document type of its own; {_WAY_OUT}")


class _Reader(ExcelReader):  # type: ignore[misc]
    def read_worksheets(self) -> None:
        """Check the list of sheets first, since openpyxl parses a part each time it is listed."""
        listed = [pair for pair in self.parser.find_sheets() if "chartsheet" not in pair[1].Type]
        check_limit("sheets in a workbook", len(listed), MAX_SHEETS)
        if len({part.target for _, part in listed}) < len(listed):
            raise chart_refusal(f"This workbook lists one sheet twice; {_WAY_OUT}")
        self.parser.sheets = [sheet for sheet, _ in listed]  # A sheet of graphs has no cells.
        super().read_worksheets()


def _lines(data: bytes) -> Iterator[Line]:
    reader = _Reader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.read()
    sheets = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
    rows = spanned = filled = 0
    for sheet in sheets:
        name = tidy(sheet.title)
        yield Line(0, {0: name or "Sheet"}, name)  # a sheet called "Soft" is a section's title
        sheet.reset_dimensions()  # some programs save the wrong dimensions
        rows_before = rows
        numbered = enumerate(sheet.iter_rows(max_row=_LAST_ROW, values_only=True), start=1)
        for number, values in filter(itemgetter(1), numbered):
            spanned += len(values)
            check_limit("cells in a workbook", spanned, MAX_SPANNED_CELLS)
            texts = {at: tidy(str(value)) for at, value in enumerate(values) if value is not None}
            if cells := {at: text for at, text in texts.items() if text}:
                rows, filled = rows_before + number, filled + len(cells)
                check_limit("rows in a workbook", rows, MAX_ROWS)
                check_limit("filled cells in a chart", filled, MAX_CELLS)
                yield Line(number, cells, name if len(sheets) > 1 else "")
