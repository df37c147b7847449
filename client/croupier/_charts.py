"""A saved chart, from a path, text, bytes or an earlier reply."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from croupier import v1
from croupier._requests import build, pairs, wrong_type
from croupier.errors import InvalidArgumentError

ChartLike = str | bytes | os.PathLike[str] | v1.Chart
Codes = Mapping[str, str] | None

_LARGE = 256 * 1024
_START = 1024
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*[\[{"])')


def chart_file(chart: ChartLike, codes: Codes, name: str = "chart") -> v1.ChartFile:
    """`name` is the argument that the file was given as, for errors."""
    codes = dict(pairs("codes", codes))
    if isinstance(chart, v1.Chart):
        return v1.ChartFile(text=chart.csv)
    if isinstance(chart, str):
        cut = _is_large_json(chart[:_START].encode(errors="replace"), len(chart))
        return build(v1.ChartFile, text=chart[:_START] if cut else chart, codes=codes)
    if not isinstance(chart, bytes | os.PathLike):
        raise wrong_type(name, "a Path, CSV text, bytes or a v1.Chart", chart)
    try:
        data = chart if isinstance(chart, bytes) else Path(chart).read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        why = f"Cannot read the {name.replace('_', ' ')} {chart!s}: {cause}."
        raise InvalidArgumentError(why, "INVALID_CHART") from None
    cut = _is_large_json(data[:_START], len(data))
    return build(v1.ChartFile, data=data[:_START] if cut else data, codes=codes)


def _is_large_json(start: bytes, size: int) -> bool:
    """The server refuses JSON by its start. Sent whole, it might be refused only for its size."""
    return size > _LARGE and _JSON.match(start) is not None
