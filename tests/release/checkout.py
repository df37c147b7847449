"""Each release's files, taken from git history, to run beside today's."""

import io
import os
import subprocess
import tarfile

from tests.harness.servers import ROOT

RELEASES = ["1787e95", "68310af"]
"""The commit of each release, oldest first."""


def unpack(folder, commit):
    """Write a release into `folder`. False if this copy of the project has no history."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True)
    if archive.returncode:
        return False
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return True


def environment(folder):
    """With this, a process imports the release in `folder` instead of today's packages."""
    return {"PYTHONPATH": f"{folder / 'client'}{os.pathsep}{folder / 'server'}"}
