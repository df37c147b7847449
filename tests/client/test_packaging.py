"""Real installs, into new environments outside the checkout."""

import subprocess
import sys

import pytest

from tests.harness.servers import ROOT, clean_environment

pytestmark = pytest.mark.packaging


def must(*command, cwd, text=None):
    done = subprocess.run(
        command, cwd=cwd, input=text, env=clean_environment(), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, source):
    must(sys.executable, "-m", "venv", "env", cwd=folder)
    must(folder / "env/bin/pip", "install", "--quiet", "--no-compile", source, cwd=folder)
    return folder / "env/bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_plays_a_round(tmp_path, source):
    if source == "wheel":
        must(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)
    programs = install(tmp_path, next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"))
    game = f"with croupier.local_server() as a: subprocess.run([{str(programs / 'croupier')!r}, "
    game += "'play', '--address', a, '--stack', 'T 5 8 4S 9'], check=True)"
    script = f"import croupier, subprocess\n{game}"
    shown = must(programs / "python", "-c", script, cwd=tmp_path, text="stand\nno\n")
    assert "Dealer: ?, 4♠" in shown
    assert "You push." in shown
    for data in ("croupier/py.typed", "croupier_server/transport/contract.binpb"):
        assert list(tmp_path.glob(f"env/lib/*/site-packages/{data}"))


def test_the_sdk_alone_talks_to_a_server_and_brings_no_server_code(tmp_path, server):
    programs = install(tmp_path, ROOT / "client")
    script = f"""
import croupier
with croupier.Client({server.address!r}) as client:
    print(client.create_deck().get().remaining)
try:
    croupier.local_server().__enter__()
except croupier.CroupierError as error:
    print(error)
"""
    remaining, advice = must(programs / "python", "-c", script, cwd=tmp_path).splitlines()
    assert (remaining, "pip install ." in advice) == ("52", True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    names = {path.name.partition("-")[0] for path in packages.iterdir()}
    assert {name for name in names if "croupier" in name} == {"croupier", "croupier_client"}
    assert not names & {"numba", "numpy", "typer", "rich", "msgspec"}
    assert (packages / "croupier/py.typed").exists()
