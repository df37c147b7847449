"""What a move costs the server over HTTP, beside the same move as a unary gRPC call."""

import asyncio
import re

from google.protobuf import json_format

from croupier import v1
from tests.bench.rigs import Rig
from tests.harness.load import CALLERS, Line, in_turns, ratio, run
from tests.harness.servers import free_port

METHODS = {
    "place_bet": ("BlackjackService/PlaceBet", v1.PlaceBetResponse),
    "act": ("BlackjackService/Act", v1.ActResponse),
    "rank_hands": ("CardService/RankHands", v1.RankHandsResponse),
}
CODECS = ("json", "proto")


def report():
    port = free_port()
    with Rig() as rig:
        server = rig.server(rig.folder / "croupier.db", "--http", f"127.0.0.1:{port}")
        costs = run(_in_turns(server, port))
    for codec in CODECS:
        yield (
            f"A move over HTTP, in {codec}",
            f"{ratio(costs[codec], costs['gRPC']):.2f} gRPC moves",
        )


async def _in_turns(server, port):
    async with Line(server.address) as line:
        loads = {"gRPC": ([server], await line.new_players())}
        for codec in CODECS:
            senders = [await sender(port, codec) for _ in range(CALLERS)]
            loads[codec] = [server], await line.new_players(senders)
        return await in_turns(loads, passes=9, seconds=0.6)


async def sender(port, codec):
    """A sender that keeps one HTTP connection alive for all its calls."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def send(command, request):
        method, reply_type = METHODS[command]
        as_json = codec == "json"
        body = (
            json_format.MessageToJson(request).encode() if as_json else request.SerializeToString()
        )
        head = (
            f"POST /croupier.v1.{method} HTTP/1.1\r\nhost: localhost\r\n"
            f"content-type: application/{codec}\r\ncontent-length: {len(body)}\r\n\r\n"
        )
        writer.write(head.encode() + body)
        headers = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
        assert headers.startswith(b"HTTP/1.1 200"), reply
        return json_format.Parse(reply, reply_type()) if as_json else reply_type.FromString(reply)

    return send
