"""Callers on loopback, for a bounded time, and what they cost the server.

A caller is any function that makes one call when awaited, so a new kind of load is a new list of
callers for `measure`. A sender carries one table command, and `players` makes callers of senders.
"""

import asyncio
import statistics
import time
import uuid
from dataclasses import dataclass

import grpc
import psutil
import uvloop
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
    """Seconds of the servers' CPU for each call, in all their threads."""
    rate: float
    p50: float
    p99: float
    calls: int


def run(measuring):
    async def and_settle():
        result = await measuring
        await asyncio.sleep(0.2)  # gRPC's last callbacks need this loop, and cannot be awaited
        return result

    return uvloop.run(and_settle())


async def measure(servers, callers, seconds):
    """Each caller makes one call after another until the time is up."""
    processes, waits = [psutil.Process(server.process.pid) for server in servers], []

    def cpu():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    async def repeat(call):
        while (sent := time.perf_counter()) < started + seconds:
            await call()
            waits.append(time.perf_counter() - sent)

    cpu_before, started = cpu(), time.perf_counter()
    await asyncio.gather(*map(repeat, callers))
    calls, elapsed = len(waits), time.perf_counter() - started
    waits.sort()
    p50, p99 = statistics.median(waits), waits[calls * 99 // 100]
    return Cost((cpu() - cpu_before) / calls, calls / elapsed, p50, p99, calls)


async def in_turns(loads, passes, seconds):
    """Measure each load once in every pass, and return its list of costs under its name.

    A load is a pair: its servers and its callers. The loads take short turns, so that a change in
    the machine's speed affects all alike. An extra first pass warms them up, and is discarded.
    """
    turns = [
        {name: await measure(*load, seconds) for name, load in loads.items()}
        for _ in range(1 + passes)
    ]
    return {name: [turn[name] for turn in turns[1:]] for name in loads}


def median(costs, figure):
    return statistics.median(getattr(cost, figure) for cost in costs)


def ratio(costs, yardsticks, figure="cpu"):
    """Divide one load's figure by another's in each pass, and return the median."""
    pairs = zip(costs, yardsticks, strict=True)
    return statistics.median(getattr(one, figure) / getattr(unit, figure) for one, unit in pairs)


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


def players(tables, senders):
    """A caller for each sender. Each call makes one move, at the next of that caller's tables."""

    def player(first, send):
        place = first

        async def move():
            nonlocal place
            tables[place] = (await send(*next_move(tables[place]))).table
            place = place + len(senders) if place + len(senders) < len(tables) else first

        return move

    return [player(first, send) for first, send in enumerate(senders)]


class Line:
    """One owner's connection to a server."""

    def __init__(self, address, key=""):
        options = [("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.aio.insecure_channel(address, options)
        self.stub = BlackjackServiceStub(self.channel)
        self.metadata = (("authorization", f"Bearer {key}"),) if key else None
        self._methods = {"place_bet": self.stub.PlaceBet, "act": self.stub.Act}

    async def __aenter__(self):
        return self

    async def __aexit__(self, *exception):
        await self.channel.close()

    async def new_tables(self, count=CALLERS):
        tables = []
        while missing := min(count - len(tables), CALLERS):
            calls = [
                self.stub.CreateTable(NEW_TABLE, metadata=self.metadata) for _ in range(missing)
            ]
            tables += [reply.table for reply in await asyncio.gather(*calls)]
        return tables

    async def new_players(self, senders=None):
        """A caller and a new table for each sender. The default is CALLERS unary senders."""
        senders = senders or [self.unary] * CALLERS
        return players(await self.new_tables(len(senders)), senders)

    async def new_bulk_player(self):
        """A caller that makes one move at each of CALLERS tables, in one RunCommands."""
        tables = await self.new_tables()

        async def move():
            moves = list(map(next_move, tables))
            commands = [v1.StreamCommandsRequest(**{name: one}) for name, one in moves]
            request = v1.RunCommandsRequest(commands=commands)
            results = (await self.stub.RunCommands(request, metadata=self.metadata)).results
            assert not any(result.HasField("error") for result in results), results
            tables[:] = [getattr(one, one.WhichOneof("result")).table for one in results]

        return move

    def empty_callers(self):
        check = health_pb2_grpc.HealthStub(self.channel).Check
        request = health_pb2.HealthCheckRequest()
        return [lambda: check(request)] * CALLERS

    def unary(self, command, request):
        return self._methods[command](request, metadata=self.metadata)

    def stream(self):
        """A sender on a new command stream. Callers that share it all have a command in flight."""
        exchange = self._exchange()

        async def send(command, request):
            reply = await exchange(v1.StreamCommandsRequest(**{command: request}))
            assert reply.HasField(command), reply
            return getattr(reply, command)

        return send

    def empty_commanders(self):
        """Callers that share a stream, and send it only empty commands, which are refused."""
        exchange = self._exchange()
        return [lambda: exchange(v1.StreamCommandsRequest())] * CALLERS

    def _exchange(self):
        stream = self.stub.StreamCommands(metadata=self.metadata)
        writing, reading = asyncio.Lock(), asyncio.Lock()

        async def exchange(request):
            async with writing:
                await stream.write(request)
            async with reading:  # a lock is granted in order, which is the order of the replies
                return await stream.read()

        return exchange
