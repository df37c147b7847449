"""The `croupier-server` command. Workers import this too, so it loads the rest only when run."""

import os
import sys


def main() -> None:
    # gRPC reads these on import. Its own logs are not JSON, and workers are spawned, not forked.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

    from croupier_server.command.app import app
    from croupier_server.domain.errors import Refusal
    from croupier_server.serving.settings import CannotServe
    from croupier_server.store.failures import CannotOpen

    try:
        app(prog_name="croupier-server")
    except (CannotOpen, CannotServe, Refusal) as error:
        sys.exit(f"croupier-server: {error}")
