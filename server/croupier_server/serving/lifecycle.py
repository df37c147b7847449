"""Wiring a server together, keeping it going, and stopping it in the right order."""

import asyncio
import gc
import logging
import os
import signal
import threading
from contextlib import AsyncExitStack, suppress

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from croupier_server.analysis.analyst import Analyst
from croupier_server.domain.errors import Refusal
from croupier_server.rpc.access import Keyring
from croupier_server.rpc.call import Backend, Slots
from croupier_server.rpc.dispatch import Dispatch
from croupier_server.rpc.grpc_server import Handlers
from croupier_server.rpc.reflection import add_reflection
from croupier_server.rpc.services import SERVICES
from croupier_server.serving import chores, listening
from croupier_server.serving.monitoring import Monitor
from croupier_server.serving.settings import CannotServe, Settings
from croupier_server.store.opening import open_database
from croupier_server.store.store import Store

GRACE_SECONDS = 5

_STORE_GRACE_SECONDS = GRACE_SECONDS - 1.5
_ALLOCATIONS_PER_COLLECTION = 20_000
_CHECK_SECONDS = 0.5
_SERVICE_NAMES = [service.descriptor.full_name for service in SERVICES]

log = logging.getLogger(__name__)


async def serve(settings: Settings) -> None:
    """Until SIGTERM or SIGINT."""
    stopping = _stop_signal(settings)
    async with AsyncExitStack() as cleanup:
        store = Store(open_database(settings.database), settings.max_queued)
        cleanup.push_async_callback(store.close)
        analyst = Analyst.open(settings.workers, settings.cluster)
        cleanup.push_async_callback(analyst.close)
        await _Server(settings, store, analyst).serve_until(stopping)
    log.info("Stopped")


class _Server:
    def __init__(self, settings: Settings, store: Store, analyst: Analyst) -> None:
        self._settings, self._store = settings, store
        self._backend = Backend(
            store,
            analyst,
            Slots("streams", settings.max_streams),
            Slots("analyses", settings.max_analyses),
            (monitor := Monitor()).observe,
        )
        self._monitor = monitor
        self._keyring = Keyring(store)
        self._dispatch = Dispatch(self._backend, self._keyring, SERVICES)
        self._health = health.aio.HealthServicer()
        self._database_up: bool | None = None

    async def serve_until(self, stopping: asyncio.Event) -> None:
        await self._keyring.refresh()
        server = await self._start()
        checks = chores.every(_CHECK_SECONDS, self._check_database)
        tasks = [
            asyncio.create_task(chore)
            for chore in (checks, *chores.store_chores(self._store, self._settings))
        ]
        await stopping.wait()
        await self._health.enter_graceful_shutdown()
        self._dispatch.end_streams()
        stopped = asyncio.create_task(server.stop(GRACE_SECONDS))
        await asyncio.wait([stopped], timeout=_STORE_GRACE_SECONDS)
        # Calls that still wait for the database are refused while there is time to tell them.
        # This also frees any chore that waits for it, which could not be cancelled otherwise.
        await self._store.close()
        for task in tasks:
            task.cancel()
        await stopped

    async def _start(self) -> grpc.aio.Server:
        settings = self._settings
        exposed = not settings.listen.is_loopback()
        if exposed and not (self._keyring.required or settings.allow_anonymous):
            raise CannotServe(
                f"Listening on {settings.listen} with no API keys would let anyone in. "
                "Run `croupier-server keys add OWNER`, or pass --allow-anonymous."
            )
        server = grpc.aio.server(handlers=[Handlers(self._dispatch)], options=listening.OPTIONS)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        add_reflection(server, [*_SERVICE_NAMES, health.SERVICE_NAME])
        address = listening.listen(server, settings)
        metrics = settings.metrics and self._monitor.serve_metrics(settings.metrics, self._backend)
        await self._report_database(up=True)
        await server.start()
        facts = {"tls": bool(settings.tls_cert), "keys": self._keyring.required}
        log.info("Serving", extra={"address": address, "metrics": metrics, **facts})
        if exposed and self._keyring.required and not settings.tls_cert:
            log.warning("API keys cross the network unencrypted unless a proxy adds TLS")
        # Calls make many short-lived objects. Left alone, the collector would keep looking at
        # those, and at all the modules loaded so far.
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        print(f"Croupier is serving on {address}", flush=True)
        return server

    async def _check_database(self) -> None:
        try:
            await self._store.database.check()
            await self._keyring.refresh()
        except Refusal:
            await self._report_database(up=False)
        else:
            await self._report_database(up=True)
            self._dispatch.end_streams_of_dead_keys()

    async def _report_database(self, *, up: bool) -> None:
        if up == self._database_up:
            return
        if self._database_up is not None:
            log.warning("The database is back" if up else "The database is not answering")
        self._database_up = up
        self._monitor.database_up.set(up)
        reply = health_pb2.HealthCheckResponse
        for name in ("", *_SERVICE_NAMES):
            await self._health.set(name, reply.SERVING if up else reply.NOT_SERVING)


def _stop_signal(settings: Settings) -> asyncio.Event:
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):
            loop.add_signal_handler(number, stopping.set)

    def stop_at_end_of_input() -> None:
        while os.read(0, 1024):
            pass
        with suppress(RuntimeError):  # the loop may have closed already
            loop.call_soon_threadsafe(stopping.set)

    if settings.stop_with_stdin:
        threading.Thread(target=stop_at_end_of_input, daemon=True).start()
    return stopping
