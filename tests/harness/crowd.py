"""One owner's thousands of callers or watchers, in a process of their own, for a bounded time."""

import asyncio
import random
import subprocess
import sys
from contextlib import contextmanager

import grpc

from croupier import v1
from tests.harness.load import Line, players, run
from tests.harness.servers import ROOT

LONGEST_SECONDS = 120
_REFUSED = {grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.UNAUTHENTICATED}


@contextmanager
def crowd(kind, count, server, key):
    """Keep `count` "callers" or "watchers" busy. The block begins once all have started."""
    command = [sys.executable, "-m", __name__, kind, str(count), server.address]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        try:
            print(key, file=process.stdin, flush=True)
            assert process.stdout.readline() == "ready\n"
            yield
            assert process.poll() is None, "the crowd left early"
        finally:
            process.kill()


async def callers(line, count):
    """Callers that each play a table as fast as they can, and back off when refused."""

    async def patiently(command, request):
        pause = 0.05
        while True:
            try:
                return await line.unary(command, request)
            except grpc.RpcError as error:
                if error.code() not in _REFUSED:
                    raise
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, 1)

    return await line.new_players([patiently] * count)


async def watchers(line, count):
    """Watchers of one table, where one player moves as fast as it can."""
    (table,) = await line.new_tables(1)
    watch = line.channel.unary_stream("/croupier.v1.BlackjackService/WatchEvents")
    request = v1.WatchEventsRequest(table_id=table.id).SerializeToString()
    reads = []
    for _ in range(count):
        reads.append(watch(request, metadata=line.metadata).read)
        await reads[-1]()
    return reads + players([table], [line.unary])


async def _gather(kind, count, address):
    async def repeat(call):
        while True:
            await call()

    async with Line(address, input()) as line, asyncio.timeout(LONGEST_SECONDS):
        members = await {"callers": callers, "watchers": watchers}[kind](line, int(count))
        going = asyncio.gather(*map(repeat, members))
        await asyncio.wait([going], timeout=1)
        print("ready", flush=True)
        await going


if __name__ == "__main__":
    run(_gather(*sys.argv[1:]))
