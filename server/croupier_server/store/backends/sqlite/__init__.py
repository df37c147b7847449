"""The embedded database: one file, with one writer at a time."""
