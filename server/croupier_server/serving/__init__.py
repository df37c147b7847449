"""A running server: its settings, its lifecycle, and what it tells operators."""
