"""Refusals: the one way that the product says no."""

from enum import Enum, auto

_QUOTED_CHARACTERS = 24


class Reason(Enum):
    """Why a call was refused. The contract's ErrorReason has the same names."""

    INVALID_REQUEST = auto()
    LIMIT_EXCEEDED = auto()
    INVALID_CARD = auto()
    INVALID_REQUIREMENT = auto()
    UNDEFINED_NODE_LIST = auto()
    INVALID_RULES = auto()
    INVALID_BET = auto()
    INVALID_HAND = auto()
    INVALID_CHART = auto()
    SHOE_TOO_SMALL = auto()
    INVALID_PAGE_TOKEN = auto()
    INVALID_CURSOR = auto()
    CURSOR_EXPIRED = auto()
    REQUEST_ID_REUSED = auto()
    DECK_NOT_FOUND = auto()
    HAND_NOT_FOUND = auto()
    TABLE_NOT_FOUND = auto()
    GAME_NOT_FOUND = auto()
    PILE_NOT_FOUND = auto()
    PLAYER_NOT_SEATED = auto()
    KEY_TAKEN = auto()
    PLAYER_ALREADY_SEATED = auto()
    STALE_VERSION = auto()
    STALE_TURN = auto()
    STALE_COMMITMENT = auto()
    NOT_ENOUGH_CARDS = auto()
    CARD_NOT_OUT = auto()
    CARD_NOT_HELD = auto()
    CARD_NOT_SEEN = auto()
    HAND_FULL = auto()
    TABLE_FULL = auto()
    SEAT_TAKEN = auto()
    NOT_ENOUGH_CHIPS = auto()
    ROUND_IN_PROGRESS = auto()
    NO_BETS = auto()
    NOT_YOUR_TURN = auto()
    ILLEGAL_ACTION = auto()
    PLAYER_LEAVING = auto()
    UNAUTHENTICATED = auto()
    QUOTA_EXCEEDED = auto()
    SERVER_BUSY = auto()
    STORAGE_FULL = auto()
    STORAGE_UNAVAILABLE = auto()
    STORAGE_DAMAGED = auto()
    STORAGE_NEWER = auto()
    WORKER_LOST = auto()
    CLUSTER_UNAVAILABLE = auto()
    SHUTTING_DOWN = auto()
    INTERNAL = auto()


class Refusal(Exception):
    """A call that changed nothing, with a sentence naming the cause and the way out."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


def quote(text: str) -> str:
    """A short, printable piece of bad input: gRPC drops errors of more than about 8 KB."""
    if len(text) > _QUOTED_CHARACTERS:
        text = text[:_QUOTED_CHARACTERS] + "…"
    return repr(text)
