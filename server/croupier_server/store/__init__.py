"""Durable state: one interface, with SQLite and PostgreSQL behind it."""
