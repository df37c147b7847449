import re

from tests.harness.servers import ROOT

SQL = re.compile(r"\b(SELECT|INSERT INTO|DELETE FROM|UPDATE \w+ SET|PRAGMA)\b")


def test_only_the_back_ends_hold_sql():
    server = ROOT / "server/croupier_server"
    with_sql = [path for path in server.rglob("*.py") if SQL.search(path.read_text("utf-8"))]
    assert {path.relative_to(server).parts[:2] for path in with_sql} == {("store", "backends")}
