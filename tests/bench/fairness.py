"""How long one owner's moves take while another owner has thousands of callers or watchers."""

from tests.bench.rigs import Rig
from tests.harness.crowd import crowd
from tests.harness.load import Line, measure, run
from tests.harness.servers import Server, add_key, administer

CROWDS = {"callers": 2000, "watchers": 3000}


def report():
    with Rig() as rig:
        for store, database in rig.empty_databases().items():
            quiet, loud = add_key(database, "quiet"), add_key(database, "loud")
            administer(database, "keys", "quota", "loud", "--streams", CROWDS["watchers"])
            for kind, count in CROWDS.items():
                with Server(database) as server:
                    idle = run(_lone_caller(server, quiet, seconds=1.5)).p50
                    with crowd(kind, count, server, loud):
                        busy = run(_lone_caller(server, quiet, seconds=6)).p50
                figure = f"{busy * 1e3:.0f} ms, {busy / idle:.0f} times idle"
                yield f"{store}, median move beside {count:,} {kind}", figure


async def _lone_caller(server, key, seconds):
    async with Line(server.address, key) as line:
        return await measure([server], await line.new_players([line.unary]), seconds)
