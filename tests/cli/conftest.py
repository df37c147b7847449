import pytest

from tests.harness.servers import run


@pytest.fixture
def croupier_says(server):
    """What the command prints, given that it succeeds."""

    def says(*arguments, text="", **environment):
        done = run(
            "croupier", *arguments, text=text, CROUPIER_ADDRESS=server.address, **environment
        )
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        return done.stdout

    return says
