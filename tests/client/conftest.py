import asyncio
import inspect
import threading

import pytest

import croupier


class Awaited:
    """An asyncio client or handle, driven from a test as if it were the blocking one."""

    def __init__(self, loop, target):
        self._loop, self._target = loop, target

    def __getattr__(self, name):
        found = getattr(self._target, name)
        return (lambda *a, **k: self._finish(found(*a, **k))) if callable(found) else found

    def _finish(self, result):
        if inspect.isasyncgen(result):
            return self._iterate(result)
        if inspect.isawaitable(result):
            result = asyncio.run_coroutine_threadsafe(wait_for(result), self._loop).result()
        is_handle = type(result).__module__.startswith("croupier.aio")
        return Awaited(self._loop, result) if is_handle else result

    def _iterate(self, items):
        try:
            while (item := self._finish(anext(items, None))) is not None:
                yield item
        finally:
            self._finish(items.aclose())


async def wait_for(awaitable):
    return await awaitable


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request):
    loop, opened = asyncio.new_event_loop(), []
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def open_on_loop(address, options):
        return croupier.aio.Client(address, **options)

    def open_client(address, **options):
        if request.param == "blocking":
            opened.append(croupier.Client(address, **options))
        else:
            opened.append(Awaited(loop, None)._finish(open_on_loop(address, options)))
        return opened[-1]

    yield open_client
    for client in opened:
        client.close()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
