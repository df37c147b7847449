"""The SDK tests of each release, run as they were against today's SDK and server."""

import shutil
import subprocess
import sys

import pytest

from tests.harness.servers import ROOT, clean_environment
from tests.release import checkout

LEFT_OUT = [
    # This test asserts that its tour reaches every RPC of the server, which cannot hold once RPCs
    # are added. TOUR takes the same tour without the count.
    "--deselect=tests/client/test_sdk.py::test_a_tour_of_the_sdk_reaches_every_rpc",
    # These would build and install the release's own packages, and not today's.
    "--ignore=tests/client/test_packaging.py",
    # This would run an earlier release's tests a second time.
    "--ignore=tests/client/test_released_suite.py",
]
TOUR = """

def test_the_tour_alone(connect):
    with croupier.local_server() as address:
        tour(connect(address))
"""


@pytest.mark.long
@pytest.mark.parametrize("commit", checkout.RELEASES)
def test_the_released_sdk_tests_pass(tmp_path, commit):
    if not checkout.unpack(tmp_path, commit):
        pytest.skip("this copy has no git history")
    for code in ("client", "server"):  # some tests read the source, which must be today's too
        shutil.rmtree(tmp_path / code)
        (tmp_path / code).symlink_to(ROOT / code)
    with (tmp_path / "tests/client/test_sdk.py").open("a", encoding="utf-8") as suite:
        suite.write(TOUR)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", "", "tests/client", *LEFT_OUT],
        cwd=tmp_path,
        env=clean_environment(),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
