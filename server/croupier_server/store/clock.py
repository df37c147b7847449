"""The store's time of day, and how long it lets a call wait."""

import time

PATIENCE_SECONDS = 5
"""How long a call waits for the database, or for a lock in it. This is half of the SDK's default
timeout, so that the caller hears the reason and has time to retry."""


def now() -> int:
    """The time in Unix milliseconds."""
    return time.time_ns() // 1_000_000
