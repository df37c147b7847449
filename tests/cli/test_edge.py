"""What `croupier edge` says of whole chips."""

from tests.harness.servers import run


def test_limits_that_pay_short_are_warned_of(server):
    limits = ["--set", "min_bet=5", "--set", "max_bet=5"]
    done = run("croupier", "edge", "--rules", "vegas", *limits, CROUPIER_ADDRESS=server.address)
    assert done.stdout.startswith("House edge: 0.4029%")
    assert "from 0.403% to 0.856%" in " ".join(done.stderr.split())
