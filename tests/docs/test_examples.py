"""The examples in the README and the docs, run as they are written."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import croupier
from tests.harness.servers import BIN, ROOT, clean_environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# A command goes on past a line's end inside single quotes, or after a backslash.
COMMAND = re.compile(r"^\$ ((?:'[^']*'|\\\n|[^'\n])*)\n", re.MULTILINE)
ANSWER = re.compile(r"\? [(\[].*[)\]] (.*)$", re.MULTILINE)


def blocks(page):
    return re.findall(r"^```([\w ]*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def example(page, *values):
    """Each starts processes of its own, so the quick run takes only the README's."""
    return pytest.param(*values, id=page, marks=() if page == "README.md" else pytest.mark.long)


def programs():
    """Each Python program, with what the page says that it prints."""
    found = []
    for page in PAGES:
        for kind, text in blocks(page):
            if kind == "python":
                found.append([page.name, text, None])
            elif kind == "python continued":
                found[-1][1] += text
            elif kind == "output":
                found[-1][2] = (found[-1][2] or "") + text
    return [example(name, code, printed) for name, code, printed in found]


@pytest.mark.parametrize(("code", "printed"), programs())
def test_python_examples(code, printed, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert printed in (None, done.stdout)


@pytest.mark.parametrize(
    "session",
    [
        example(page.name, text)
        for page in PAGES
        for kind, text in blocks(page)
        if kind == "console"
    ],
)
def test_console_examples(session, server, tmp_path):
    for program in ("grpcurl", "curl"):
        if re.search(rf"\b{program} ", session) and not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    script = "\n".join(COMMAND.findall(session)).replace(croupier.DEFAULT_ADDRESS, server.address)
    script = script.replace("127.0.0.1:8080", server.http)
    expected = COMMAND.sub("", session)
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        input="".join(f"{answer}\n" for answer in ANSWER.findall(expected)),
        cwd=tmp_path,
        env=clean_environment(PATH=path, CROUPIER_ADDRESS=server.address),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    shown = "".join(f"{line.rstrip()}\n" for line in done.stdout.splitlines() if line.strip())
    pieces = re.split(r"^\.\.\.\n|\.\.\.", expected, flags=re.MULTILINE)
    assert re.fullmatch(".*?".join(map(re.escape, pieces)), shown, re.DOTALL), shown
