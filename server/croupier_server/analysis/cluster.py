"""Workers on a Dask cluster, which plays a lost worker's jobs again by itself."""

import asyncio
import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import CancelledError as DaskCancelledError
from contextlib import suppress
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import distributed

from croupier_server.analysis import remote
from croupier_server.analysis.workers import Workers
from croupier_server.domain.errors import Reason, Refusal

T = TypeVar("T")

PATIENCE_SECONDS = 10.0
"""For a scheduler to answer, and for a worker to come back when the last one is lost."""

_CHECK_SECONDS = 0.5
_JOBS_PER_THREAD = 2  # one waits at each worker, so that none idles for a round trip
_LEAST_RANGE_SECONDS = 1.5
_MOST_RESULTS_PER_SECOND = 50

log = logging.getLogger(__name__)


class Cluster(Workers):
    """Connects when a simulation needs it, so a server can start and play without its cluster."""

    interruptible = True

    def __init__(self, address: str) -> None:
        super().__init__(0)
        self._address = address
        self._version = remote.version()  # now, before an upgrade can replace the files
        self._client: Any = None
        self._connected: asyncio.Future[None] | None = None
        self._connection: asyncio.Task[Refusal] | None = None
        # Dask's log and warnings would tell in many lines what a refusal says in one.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        logging.captureWarnings(True)

    @property
    def range_seconds(self) -> float:
        """How long a job should take. The larger the cluster, the more results it would send."""
        return max(_LEAST_RANGE_SECONDS, self.size / _JOBS_PER_THREAD / _MOST_RESULTS_PER_SECOND)

    async def connect(self) -> None:
        """Return once the cluster has workers and `size` says how many."""
        if not (self._connected and self._connection) or self._connection.done():
            self._connected = asyncio.get_running_loop().create_future()
            self._connection = asyncio.create_task(self._stay_connected(self._connected))
        await self._while_connected(self._connected)

    async def close(self) -> None:
        await super().close()
        if self._connection:
            self._connection.cancel()
            await asyncio.wait([self._connection])

    async def _execute(self, work: Callable[[], T]) -> T:
        if self._client is None:
            raise self._lost()
        job = None
        try:
            job = self._client.submit(
                remote.run_if_same, self._version, pickle.dumps(work), pure=False
            )
            result = asyncio.ensure_future(job.result())
            try:
                return cast(T, await self._while_connected(result))
            finally:
                result.cancel()
        except Refusal:
            raise
        except Exception as error:
            raise self._explain(error) from None
        finally:
            if job is not None:
                job.release()  # which also calls it off, unless it has started

    async def _while_connected(self, result: asyncio.Future[T]) -> T:
        connection = self._connection
        assert connection
        either: list[asyncio.Future[Any]] = [result, connection]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if result.done():
            return result.result()
        why = connection.result()
        raise Refusal(why.reason, why.message)

    async def _stay_connected(self, connected: asyncio.Future[None]) -> Refusal:
        """Follow the number of workers until the cluster is of no use, and say why it isn't."""
        client = None
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._knock()
                client = cast(Any, distributed.Client)(
                    self._address, asynchronous=True, set_as_default=False, name="croupier"
                )
                await client
            self._client = client
            await self._follow_workers(connected)
            why = self._unavailable("has no workers; start some with `dask worker`")
        except Exception as error:
            cause = (isinstance(error, OSError) and error.strerror) or "no answer"
            why = self._unavailable(f"is down ({cause}); start its scheduler, and try again")
        finally:
            self._client = None
            if client:
                with suppress(Exception):
                    await client.close(timeout=1)
        log.warning(why.message)
        return why

    async def _knock(self) -> None:
        """Dask would try a closed port again and again, and then not say what was wrong."""
        place = urlsplit(self._address)
        _, writer = await asyncio.open_connection(place.hostname, place.port)
        writer.close()

    async def _follow_workers(self, connected: asyncio.Future[None]) -> None:
        give_up_at = 0.0
        while True:
            if self._client.status != "running":
                raise ConnectionError
            async with asyncio.timeout(PATIENCE_SECONDS):
                threads = sum((await self._client.nthreads()).values())
            if threads:
                give_up_at = time.monotonic() + PATIENCE_SECONDS
                self.size = _JOBS_PER_THREAD * threads
                self._start_jobs()
                if not connected.done():
                    connected.set_result(None)
            elif time.monotonic() > give_up_at:
                return
            await asyncio.sleep(_CHECK_SECONDS)

    def _explain(self, error: Exception) -> Refusal:
        if isinstance(error, distributed.KilledWorker):
            return Refusal(Reason.WORKER_LOST, "The cluster's workers keep dying; see their logs.")
        if isinstance(error, DaskCancelledError | OSError) or not self._is_running():
            return self._lost()
        cause = str(error).strip().partition("\n")[0][:200]
        return self._unavailable(
            f"could not run a job ({type(error).__name__}: {cause}); install Croupier "
            f"{self._version} and the server's Python and Dask on its scheduler and workers"
        )

    def _is_running(self) -> bool:
        return self._client is not None and self._client.status == "running"

    def _lost(self) -> Refusal:
        return self._unavailable("is down (the connection was lost); try again when it is back")

    def _unavailable(self, saying: str) -> Refusal:
        return Refusal(Reason.CLUSTER_UNAVAILABLE, f"The cluster at {self._address} {saying}.")
