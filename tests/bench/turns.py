"""Time today's code and the release's in turns, so that a slow spell falls on both alike."""

import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from tests.release import checkout


@contextmanager
def today_and_release(script):
    """Run a script under each. For every line that it reads, it must print a time.

    Gives two functions from a line to that time. The second is None if git has no release.
    """
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def start(settings):
            process = subprocess.Popen(
                [sys.executable, "-c", script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | settings,
                text=True,
            )
            return partial(_ask, stack.enter_context(process))

        found = checkout.unpack(Path(folder))
        yield start({}), start(checkout.environment(Path(folder))) if found else None


def median_ratio(one, other, turns):
    """Of the times of neighbouring turns, after a first that may have to compile."""
    return statistics.median([one() / other() for _ in range(1 + turns)][1:])


def _ask(process, line=""):
    print(line, file=process.stdin, flush=True)
    return float(process.stdout.readline())
