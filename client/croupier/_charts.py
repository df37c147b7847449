"""A saved chart, from a path, text, bytes or an earlier reply."""

import os
from collections.abc import Mapping
from pathlib import Path

from croupier import v1
from croupier._requests import build, pairs, wrong_type
from croupier.errors import InvalidArgumentError

ChartLike = str | bytes | os.PathLike[str] | v1.Chart
Codes = Mapping[str, str] | None


def chart_file(chart: ChartLike, codes: Codes) -> v1.ChartFile:
    codes = dict(pairs("codes", codes))
    if isinstance(chart, v1.Chart):
        return v1.ChartFile(text=chart.csv)
    if isinstance(chart, str):
        return build(v1.ChartFile, text=chart, codes=codes)
    if not isinstance(chart, bytes | os.PathLike):
        raise wrong_type("chart", "a Path, CSV text, bytes or a v1.Chart", chart)
    try:
        data = chart if isinstance(chart, bytes) else Path(chart).read_bytes()
    except (OSError, ValueError) as error:
        why = f"Cannot read the chart {chart!s}: {getattr(error, 'strerror', error)}."
        raise InvalidArgumentError(why, "INVALID_CHART") from None
    return build(v1.ChartFile, data=data, codes=codes)
