"""What sealing a deal costs the server, and what a proof costs it early and late in a game."""

import uuid

import croupier
from croupier import steps, v1
from croupier.v1.game_service_pb2_grpc import GameServiceStub
from croupier.v1.proof_service_pb2_grpc import ProofServiceStub
from tests.bench.rigs import Rig
from tests.harness.load import CALLERS, Line, in_turns, ratio, run
from tests.harness.sealing import holdem_game, play_holdem, pledge_and_reveal

PLAYERS = ["ada", "bob", "cy", "di", "ed", "flo"]
DEALS = 1000


def report():
    with Rig() as rig:
        server = rig.server(rig.folder / "croupier.db")
        with croupier.Client(server.address) as client:
            new = {
                sealed: [holdem_game(client, PLAYERS, sealed=sealed) for _ in range(CALLERS)]
                for sealed in (False, True)
            }
            games = {deals: _played(client, deals) for deals in (1, DEALS)}
            size = games[DEALS].proof(DEALS, viewer="ada").ByteSize()
        costs = run(_in_turns(server, new, games))
    yield "Starting a sealed deal", f"{ratio(costs['sealed'], costs['open']):.2f} times an open one"
    yield "A proof of hold'em for six", f"{size:,} bytes"
    yield f"That proof at deal {DEALS:,}", f"{ratio(costs[DEALS], costs[1]):.2f} times at deal 1"
    yield "The same", f"{ratio(costs[DEALS], costs['open']):.1f} times starting an open deal"


def _played(client, deals):
    game = holdem_game(client, PLAYERS)
    for _ in range(deals):
        pledge_and_reveal(game, PLAYERS)
        play_holdem(game, PLAYERS)
        game.play(steps.new_deal())
    return game


async def _in_turns(server, new, games):
    async with Line(server.address) as line:
        plays, proofs = GameServiceStub(line.channel), ProofServiceStub(line.channel)
        start = [steps.new_deal(), steps.deal("deck", PLAYERS, count=2)]

        def starting(game):
            return lambda: plays.MakePlay(
                v1.MakePlayRequest(game_id=game.id, steps=start, request_id=uuid.uuid4().hex)
            )

        def proving(deal):
            request = v1.GetDealProofRequest(game_id=games[deal].id, deal=deal, viewer="ada")
            return [lambda: proofs.GetDealProof(request)] * 4

        callers = {
            "open": list(map(starting, new[False])),
            "sealed": list(map(starting, new[True])),
        }
        callers |= {deal: proving(deal) for deal in games}
        loads = {name: ([server], some) for name, some in callers.items()}
        return await in_turns(loads, passes=9, seconds=0.5)
