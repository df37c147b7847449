"""Java's default HTTP client asks to upgrade to HTTP/2 on every request."""

import pytest

import croupier
from tests.harness.connect import with_http
from tests.harness.servers import add_key
from tests.interop.programs import JAVA_PLAY, run

pytestmark = pytest.mark.interop


def test_java_plays_a_hand_with_a_key_and_is_refused_without_one(tmp_path):
    key = add_key(tmp_path / "croupier.db", "acme")
    with (
        with_http(tmp_path / "croupier.db") as server,
        croupier.Client(server.address, api_key=key) as client,
    ):
        played = run(JAVA_PLAY, f"http://{server.http}", CROUPIER_API_KEY=key)
        assert played.returncode == 0, played.stderr
        opened, repeated, *_, result = played.stdout.splitlines()
        table = client.table(opened.removeprefix("Opened table "))
        assert repeated == "The repeated bet got the first reply and changed nothing"
        assert result == f"ada has {table.get().seats[0].chips}"
        kinds = [event.WhichOneof("kind") for event in table.events()]
        assert (kinds.count("bet_placed"), kinds.count("hand_settled")) == (1, 1)
        refused = run(JAVA_PLAY, f"http://{server.http}")
        assert (refused.returncode, "UNAUTHENTICATED" in refused.stderr) == (1, True)
