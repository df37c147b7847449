"""A saved chart, from a path, text, bytes or an earlier reply."""

import os
from collections.abc import Mapping
from pathlib import Path

from croupier import v1
from croupier._requests import build, pairs, wrong_type
from croupier.errors import InvalidArgumentError

ChartLike = str | bytes | os.PathLike[str] | v1.Chart
Codes = Mapping[str, str] | None


def chart_file(chart: ChartLike, codes: Codes, name: str = "chart") -> v1.ChartFile:
    """Wrap a file for the server, which alone judges it. Errors call the argument `name`."""
    codes = dict(pairs("codes", codes))
    if isinstance(chart, v1.Chart):
        return v1.ChartFile(text=chart.csv)
    if isinstance(chart, str):
        return build(v1.ChartFile, text=chart, codes=codes)
    if not isinstance(chart, bytes | os.PathLike):
        raise wrong_type(name, "a Path, CSV text, bytes or a v1.Chart", chart)
    try:
        data = chart if isinstance(chart, bytes) else Path(chart).read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        why = f"Cannot read the {name.replace('_', ' ')} {chart!s}: {cause}."
        raise InvalidArgumentError(why, "INVALID_CHART") from None
    return build(v1.ChartFile, data=data, codes=codes)
