"""Charts and index plays from a user's file, be it text or a workbook. Workers run these."""

from collections.abc import Mapping

from croupier_server.domain.strategy.chart import Chart
from croupier_server.domain.strategy.index_plays import IndexPlay
from croupier_server.files import chart_csv, index_csv
from croupier_server.files.sheet import ZIP_MARK, Saved, check_file


def read_chart(data: bytes, codes: Mapping[str, str] = {}, splits: bool = True) -> Chart:
    return chart_csv.read_chart(_opened(data), codes, splits)


def read_indices(data: bytes, chart: Chart) -> tuple[IndexPlay, ...]:
    return index_csv.read_indices(_opened(data), chart)


def _opened(data: bytes) -> Saved:
    check_file(data)
    if not data.startswith(ZIP_MARK):
        return data
    # Imported here, so that only a worker that meets a workbook loads the library.
    from croupier_server.files.workbook import workbook_lines

    return workbook_lines(data)
