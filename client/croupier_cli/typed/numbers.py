"""Parses numbers with a decimal point or comma, and any usual thousands separator."""

import re
from decimal import Decimal

from croupier_cli.typed import bad_flag, plain

_POWERS = {"": 0, "k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "billion": 9}
_NUMBER = re.compile(
    rf"\+?(?P<digits>[0-9.,]{{1,40}})(?:e(?P<exponent>[+-]?[0-9]{{1,2}}))?"
    rf"(?P<scale>{'|'.join(_POWERS)})"
)
_SPACERS = re.compile(r"[\s_'’]")
_POWER_OF_TEN = re.compile(r"^10(?:\^|\*\*)")
# The middle groups may have two digits, as in India's 1,00,000.
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]*(?P<mark>[.,])(?:[0-9]{2,3}(?P=mark))*[0-9]{3})"
    r"(?:(?!(?P=mark))[.,](?P<fraction>[0-9]+))?"
)
_DECIMAL = re.compile(r"[0-9]+[.,]?|[0-9]*[.,][0-9]+")
_POINT_AND_THREE = re.compile(r"[1-9][0-9]*\.[0-9]{3}")
# A whole number is not written with three decimals, so this mark separates thousands.
_NO_DECIMALS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}|[1-9][0-9,]*,[0-9]{3,}")
_MISTYPED_THOUSANDS = re.compile(r"[0-9]+,0+|[0-9]{1,3}\.0{4,}")


def whole_number(text: str, flag: str) -> int:
    """Parse a whole number such as 5000, 1e8, 100M, 1,5M or 100.000."""
    compact = _compact(text)
    if _NO_DECIMALS.fullmatch(compact):
        compact = re.sub("[.,]", "", compact)
    number = _number(compact)
    if number is None or number != int(number) or _MISTYPED_THOUSANDS.fullmatch(compact):
        raise bad_flag(f"Write {flag} as a whole number, like 5000, 1e8 or 100M.")
    return int(number)


def amount(text: str | None, flag: str) -> float | None:
    """Parse an amount such as 25, 2.5, 2,5, 10k or $1,000."""
    if text is None:
        return None
    compact = _compact(text).strip("$€£")
    if re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]00", compact):
        either = f"{compact.replace('.', '')} or {float(compact):g}"
        raise bad_flag(f"{flag} {compact} can be read in two ways; write {either}.")
    if (number := _number(compact)) is None:
        raise bad_flag(f"Write {flag} as a number above 0, like 25, 2.5 or 10k.")
    return float(number)


def whole_numbers(text: str, flag: str) -> list[int]:
    try:
        return [int(piece) for piece in pieces(text)]
    except ValueError:
        raise bad_flag(f"Write {flag} as whole numbers, split by commas or spaces.") from None


def pieces(text: str) -> list[str]:
    """The items of a list, which may be in brackets."""
    return re.findall(r"[^\s,;]+", plain(text).strip("[](){}"))


def _compact(text: str) -> str:
    return _POWER_OF_TEN.sub("1e", _SPACERS.sub("", plain(text)))


def _number(text: str) -> Decimal | None:
    if not (match := _NUMBER.fullmatch(text)):
        return None
    digits = match["digits"]
    if (grouped := _GROUPED.fullmatch(digits)) and not _POINT_AND_THREE.fullmatch(digits):
        digits = f"{grouped['whole'].replace(grouped['mark'], '')}.{grouped['fraction'] or 0}"
    elif not _DECIMAL.fullmatch(digits):
        return None
    power = int(match["exponent"] or 0) + _POWERS[match["scale"]]
    return Decimal(f"{digits.replace(',', '.')}e{power}")
