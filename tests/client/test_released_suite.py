"""The SDK tests of the first release, run as they were against today's SDK and server."""

import shutil
import subprocess
import sys

import pytest

from tests.harness.servers import clean_environment
from tests.release import checkout

# It counts the server's RPCs, which have grown. The tour that it takes is run without the count.
COUNTS_RPCS = "test_a_tour_of_the_sdk_reaches_every_rpc"
TOUR = """

def test_the_tour_alone(connect):
    with croupier.local_server() as address:
        tour(connect(address))
"""


@pytest.mark.long
def test_the_released_sdk_tests_pass(tmp_path):
    if not checkout.unpack(tmp_path):
        pytest.skip("this copy has no git history")
    for released_code in ("client", "server"):
        shutil.rmtree(tmp_path / released_code)
    with (tmp_path / "tests/client/test_sdk.py").open("a", encoding="utf-8") as suite:
        suite.write(TOUR)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "tests/client", "-k", f"not {COUNTS_RPCS}"],
        cwd=tmp_path,
        env=clean_environment(),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
