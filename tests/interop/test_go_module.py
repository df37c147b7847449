"""The Go module as a user gets it: from outside the checkout, by the steps in its README."""

import re
import shutil
import subprocess
import threading

import pytest

import croupier
from tests.harness.servers import Server, eventually
from tests.interop.programs import ROOT, run

pytestmark = pytest.mark.interop

README = (ROOT / "client/go/README.md").read_text()


def block(kind):
    return re.search(f"^```{kind}\n(.*?)^```", README, re.M | re.S)[1]


def must(script, folder):
    done = run(["bash", "-ec", script], timeout=400, cwd=folder, CROUPIER=str(ROOT))
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_readmes_program_runs(address, tmp_path):
    (tmp_path / "main.go").write_text(block("go"))
    printed = must(block("sh").replace(croupier.DEFAULT_ADDRESS, address), tmp_path)
    assert printed == "Ada has 100 chips\n"


def test_no_move_is_lost_or_doubled_when_the_server_is_killed(tmp_path):
    shutil.copy(ROOT / "tests/interop/go/main.go", tmp_path)
    must(re.sub("go run .*", "go build -o driver .", block("sh")), tmp_path)
    with Server(tmp_path / "croupier.db") as server, croupier.Client(server.address) as client:
        game, lines = client.create_game(piles={"deck": []}), []
        command = [tmp_path / "driver", server.address, game.id]
        with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as driver:
            (reader := threading.Thread(target=lines.extend, args=[driver.stdout])).start()
            try:
                for _ in range(12):
                    eventually(lambda goal=len(lines) + 20: len(lines) > goal)  # noqa: B008
                    server.kill()
                    server.start()
                driver.stdin.close()
                assert driver.wait(60) == 0
            finally:
                driver.kill()
                reader.join()
        stored = [event.play_ended.note for event in game.events() if event.play_ended.note]
    *answered, watched, fed = map(str.strip, lines)
    assert answered == stored == watched.strip("[]").split() == fed.strip("[]").split()
