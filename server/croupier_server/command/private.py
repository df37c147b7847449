"""The server that `croupier.local_server` starts. Its one argument is the database.

It takes no flags, because loading Typer would be a quarter of its time to start.
"""

import sys

from croupier_server.command import server_process


def serve(database: str) -> None:
    from croupier_server.analysis.cores import usable_cores
    from croupier_server.logs import start_logging
    from croupier_server.serving import event_loop, lifecycle
    from croupier_server.serving.settings import Settings
    from croupier_server.transport.address import Address

    start_logging("error")
    settings = Settings(
        listen=Address("127.0.0.1", 0),
        database=database,
        workers=usable_cores(),
        stop_with_stdin=True,
    )
    event_loop.run(lifecycle.serve(settings))


if __name__ == "__main__":
    with server_process():
        serve(sys.argv[1])
