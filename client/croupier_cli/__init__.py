"""The `croupier` command, built on the SDK alone."""

import os

# gRPC reads this on import. Its own log lines would land in the middle of a game.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
