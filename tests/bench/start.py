"""The CPU time that a command spends on starting a private server and its worker."""

import os
import resource
import statistics
import subprocess
import sys

from croupier_cli.server import Server

PASSES = 7
EDGE = ("-m", "croupier_cli", "edge", "--rules", "vegas")
IMPORT = ("-c", "import numba")


def report():
    if Server().is_running:
        yield "`croupier edge` with no server", "skipped, since a server is running"
        return
    passes = [(_cpu_seconds(IMPORT), _cpu_seconds(EDGE)) for _ in range(1 + PASSES)][1:]
    unit, edge = map(statistics.median, zip(*passes, strict=True))
    yield "Yardstick: a process that imports Numba", f"{unit:.2f} s of CPU"
    yield (
        "`croupier edge` with no server, warm",
        f"{edge:.2f} s of CPU, {edge / unit:.1f} yardsticks",
    )


def _cpu_seconds(arguments):
    """Of the process and all that it starts. Python may save bytecode, as it does for users."""
    unset = ("CROUPIER_", "PYTHONDONTWRITEBYTECODE")
    settings = {name: text for name, text in os.environ.items() if not name.startswith(unset)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], env=settings, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
