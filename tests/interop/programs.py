"""Runs the example programs that `make -C client/examples` builds."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
DIST = ROOT / "client/examples/typescript/dist"
NODE_TESTS = ROOT / "tests/interop/typescript"

GO_PLAY = [str(ROOT / "client/examples/go/play")]
JAVA_PLAY = ["java", str(ROOT / "client/examples/java/Play.java")]
TYPESCRIPT_PLAY = ["node", str(DIST / "play.js")]
TYPESCRIPT_VERIFY = ["node", str(DIST / "verify.js")]


def run(
    program: list[str], *arguments: str, timeout: float = 30, cwd: Path = ROOT, **settings: str
) -> subprocess.CompletedProcess[str]:
    """Runs a program to its end, with no CROUPIER_ variables but those given."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("CROUPIER_")
    }
    return subprocess.run(
        [*program, *arguments],
        env=inherited | settings,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        cwd=cwd,
        check=False,
    )
