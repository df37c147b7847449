"""Checking a table's shoes and a game's deals offline. This shares no code with the server."""

from croupier.fairness._deals import DealReport
from croupier.fairness._history import History, dump_history, load_history
from croupier.fairness._order import shoe_order
from croupier.fairness._shoes import ShoeReport
from croupier.fairness._verifier import verify

__all__ = [
    "DealReport",
    "History",
    "ShoeReport",
    "dump_history",
    "load_history",
    "shoe_order",
    "verify",
]
