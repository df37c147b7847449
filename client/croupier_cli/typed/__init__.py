"""Flags and arguments as people type them, read into what the SDK takes.

Only spellings are known here. The server says whether a value makes sense.
"""

import croupier

_DASHES = str.maketrans("−–—", "---")  # as pasted from a book or a web page


def plain(text: str) -> str:
    return text.translate(_DASHES).strip().lower()


def bad_flag(message: str) -> croupier.CroupierError:
    return croupier.InvalidArgumentError(message, "INVALID_REQUEST")
