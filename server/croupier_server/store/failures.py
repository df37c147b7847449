"""What a caller or an operator is told when the store cannot do its work."""

from croupier_server.domain.errors import Reason, Refusal


class CannotOpen(Exception):
    """A database must not be used. The message is one line that says why."""


def unavailable(cause: str = "The database is not answering") -> Refusal:
    return Refusal(Reason.STORAGE_UNAVAILABLE, f"{cause}; retry with the same request id.")


def disk_full() -> Refusal:
    return Refusal(
        Reason.STORAGE_FULL,
        "The database's disk is full, so nothing was changed; retry when there is room.",
    )


def damaged() -> Refusal:
    return Refusal(Reason.STORAGE_DAMAGED, "The database is damaged; restore it from a backup.")
