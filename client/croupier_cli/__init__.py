"""The `croupier` command, built on the SDK alone."""
