"""What one request may ask for."""

import re

from croupier_server.domain.errors import Reason, Refusal

MAX_MESSAGE_BYTES = 1024 * 1024
MAX_CARDS_IN_REQUEST = 1000
MAX_CARD_TEXT_CHARACTERS = 64 * 1024
MAX_DECKS = 8
MAX_SEATS = 7
MAX_NAME_CHARACTERS = 64
MAX_REQUEST_ID_CHARACTERS = 128
MAX_REQUIREMENT_BYTES = 4 * 1024
MAX_REQUIREMENTS = 100
MAX_NODES = 1000
MAX_NODE_LISTS = 32
MAX_CHIPS = 10**15
MAX_TIMER_MILLISECONDS = 7 * 24 * 60 * 60 * 1000

_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def check_limit(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise Refusal(
            Reason.LIMIT_EXCEEDED, f"The limit on {what} is {limit:,}, and this is {amount:,}."
        )


def check_range(what: str, amount: int, least: int, limit: int) -> None:
    if amount < least:
        raise Refusal(Reason.INVALID_REQUEST, f"Set {what} to at least {least}, not {amount}.")
    check_limit(what, amount, limit)


def check_name(what: str, name: str, limit: int = MAX_NAME_CHARACTERS) -> None:
    """Names are shown in terminals and chats, so they are short and hold no control codes."""
    if len(name) > limit:
        check_limit(f"characters in {what}", len(name), limit)
    if _CONTROL_CHARACTER.search(name):
        raise Refusal(Reason.INVALID_REQUEST, f"Remove the control characters from {what}.")


def check_required(what: str, name: str) -> None:
    if not name:
        raise Refusal(Reason.INVALID_REQUEST, f"Give {what}; it can't be empty.")
    check_name(what, name)
