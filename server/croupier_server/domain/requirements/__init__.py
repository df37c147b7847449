"""Catan special-item requirements: their grammar, wording and checking."""
