"""Checking a table's shoes offline. This shares no code with the server."""

from croupier.fairness._history import History, dump_history, load_history
from croupier.fairness._order import shoe_order
from croupier.fairness._verifier import ShoeReport, verify

__all__ = ["History", "ShoeReport", "dump_history", "load_history", "shoe_order", "verify"]
