"""Thirty-two callers on loopback, for a bounded number of calls, and what they cost the server."""

import asyncio
import statistics
import time
import uuid
from dataclasses import dataclass

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc

from croupier import v1
from croupier.v1.blackjack_service_pb2_grpc import BlackjackServiceStub

CALLERS = 32
PLAYER = "ada"
NEW_TABLE = v1.CreateTableRequest(
    rules=v1.Rules(preset="vegas"), players=[v1.NewPlayer(player_id=PLAYER, chips=10**12)]
)


@dataclass
class Cost:
    cpu: float
    """Seconds of the server's CPU for each call, in all its threads."""
    rate: float
    p50: float
    p99: float


def next_move(table):
    """A bet or a decision, with a request id and a turn token as a careful caller would send."""
    seat = table.seats[0]
    common = {
        "table_id": table.id,
        "player_id": PLAYER,
        "turn_token": seat.turn_token,
        "request_id": uuid.uuid4().hex,
    }
    if not seat.legal_actions:
        return "place_bet", v1.PlaceBetRequest(amount=10, **common)
    if v1.ACTION_DECLINE in seat.legal_actions:
        return "act", v1.ActRequest(action=v1.ACTION_DECLINE, **common)
    action = v1.ACTION_HIT if seat.hands[0].total < 17 else v1.ACTION_STAND
    return "act", v1.ActRequest(action=action, **common)


class Load:
    def __init__(self, server):
        self.channel = grpc.aio.insecure_channel(server.address)
        self.stub = BlackjackServiceStub(self.channel)
        self._process = psutil.Process(server.process.pid)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *exception):
        await self.channel.close()

    async def new_tables(self, count=CALLERS):
        return [(await self.stub.CreateTable(NEW_TABLE)).table for _ in range(count)]

    async def empty_calls(self, calls):
        check = health_pb2_grpc.HealthStub(self.channel).Check
        request = health_pb2.HealthCheckRequest()
        return await self._measure([lambda: check(request)] * CALLERS, calls)

    async def unary_moves(self, tables, calls):
        methods = {"place_bet": self.stub.PlaceBet, "act": self.stub.Act}

        def send(command, request):
            return methods[command](request)

        return await self._measure(_players(tables, [send] * CALLERS), calls)

    async def stream_moves(self, tables, calls):
        def sender(stream):
            async def send(command, request):
                await stream.write(v1.StreamCommandsRequest(**{command: request}))
                reply = await stream.read()
                assert reply.HasField(command), reply
                return getattr(reply, command)

            return send

        streams = [self.stub.StreamCommands() for _ in range(CALLERS)]
        cost = await self._measure(_players(tables, [sender(one) for one in streams]), calls)
        for stream in streams:
            await stream.done_writing()
            await stream.code()
        return cost

    async def _measure(self, callers, calls):
        waits = []

        async def repeat(call):
            for _ in range(calls // CALLERS):
                sent = time.perf_counter()
                await call()
                waits.append(time.perf_counter() - sent)

        cpu, started = self._cpu(), time.perf_counter()
        await asyncio.gather(*map(repeat, callers))
        cpu, seconds = self._cpu() - cpu, time.perf_counter() - started
        centiles = statistics.quantiles(waits, n=100)
        return Cost(cpu / len(waits), len(waits) / seconds, centiles[49], centiles[98])

    def _cpu(self):
        times = self._process.cpu_times()
        return times.user + times.system


def _players(tables, senders):
    """Each caller has its share of the tables, and goes round them a move at a time."""

    def player(first, send):
        place = first

        async def move():
            nonlocal place
            tables[place] = (await send(*next_move(tables[place]))).table
            place = place + CALLERS if place + CALLERS < len(tables) else first

        return move

    return [player(first, send) for first, send in enumerate(senders)]
