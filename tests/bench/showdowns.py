"""What `RankHands` costs the server, over gRPC and in JSON over HTTP."""

import itertools
import random

from croupier import v1
from croupier.v1.card_service_pb2_grpc import CardServiceStub
from croupier_server.domain.cards.card import PACK
from tests.bench.over_http import sender
from tests.bench.rigs import Rig
from tests.harness.load import Line, in_turns, median, ratio, run
from tests.harness.servers import free_port

SHOWDOWNS = {
    "Nine hold'em hands": (9, 2, v1.POKER_GAME_HOLDEM),
    "23 hold'em hands": (23, 2, v1.POKER_GAME_HOLDEM),
    "Seven six-card Omaha hands": (7, 6, v1.POKER_GAME_OMAHA),
}
"""The last has more choices of five cards than any other legal request."""


def report():
    port = free_port()
    with Rig() as rig:
        server = rig.server(rig.folder / "croupier.db", "--http", f"127.0.0.1:{port}")
        costs = run(_in_turns(server, port))
    moves = costs.pop("moves")
    for name, cost in costs.items():
        cpu, wait = median(cost, "cpu") * 1e6, median(cost, "p50") * 1e3
        yield (
            name,
            f"{cpu:.0f} µs, {ratio(cost, moves):.2f} moves; a lone caller waits {wait:.2f} ms",
        )


def dealt(count, size, game, chance):
    cards = chance.sample(PACK, 5 + count * size)
    hands = [" ".join(cards[at : at + size]) for at in range(5, len(cards), size)]
    return v1.RankHandsRequest(hands=hands, board=" ".join(cards[:5]), game=game)


async def _in_turns(server, port):
    chance, post = random.Random(1), await sender(port, "json")

    def caller(send, shape):
        requests = itertools.cycle([dealt(*shape, chance) for _ in range(1000)])
        return lambda: send(next(requests))

    async with Line(server.address) as line:
        ways = {
            "gRPC": CardServiceStub(line.channel).RankHands,
            "HTTP": lambda request: post("rank_hands", request),
        }
        loads = {"moves": ([server], await line.new_players())}
        for (name, shape), (way, send) in itertools.product(SHOWDOWNS.items(), ways.items()):
            loads[f"{name}, over {way}"] = [server], [caller(send, shape)]
        return await in_turns(loads, passes=5, seconds=0.6)
