"""`croupier verify` says plainly whether payouts were checked."""

import json

import pytest

from croupier.fairness import dump_history
from tests.harness.servers import run

pytestmark = pytest.mark.long


@pytest.fixture
def verify(client, tmp_path):
    """Run the command on a winning hand's history, with one piece of its text replaced."""
    table = client.create_table("vegas", players={"ada": 100}, stack="T 7 9 T")
    table.seat("ada").bet(10)
    table.delete()

    def verify(old="", new=""):
        (path := tmp_path / "history.json").write_text(
            dump_history(table.events()).replace(old, new)
        )
        as_json = json.loads(run("croupier", "verify", path, "--json").stdout)
        return run("croupier", "verify", path), as_json

    return verify


def test_right_payouts(verify):
    done, found = verify()
    assert (done.returncode, "Payouts were checked" in done.stdout) == (0, True)
    assert (found["ok"], found["payouts_checked"], found["payouts_caveat"]) == (True, True, "")


def test_a_wrong_payout(verify):
    done, found = verify('"payout": "20"', '"payout": "19"')
    assert (done.returncode, "payout should be 20, not 19" in done.stderr) == (1, True)
    assert (found["ok"], "payout should be 20" in found["problem"]) == (False, True)


def test_an_unknown_rule(verify):
    done, found = verify('"decks"', '"freeDoubles": true, "decks"')
    assert (done.returncode, "Verified 1 shoe" in done.stdout) == (0, True)
    assert "Payouts were not checked. The table has a rule" in done.stdout
    assert (found["ok"], found["payouts_checked"]) == (True, False)
    assert "does not know" in found["payouts_caveat"]
