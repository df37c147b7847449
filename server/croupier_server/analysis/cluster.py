"""Workers on a Dask cluster. If one of them is lost, Dask runs its jobs again on another."""

import logging
from collections.abc import Callable
from typing import TypeVar

from croupier_server.analysis import remote
from croupier_server.analysis.cluster_link import Link
from croupier_server.analysis.workers import Workers

T = TypeVar("T")

_JOBS_PER_THREAD = 2  # A second job waits at each thread, so that none idles for a round trip.
_LEAST_RANGE_SECONDS = 1.5
_MOST_RESULTS_PER_SECOND = 50


class Cluster(Workers):
    """Connects when a simulation needs it, so a server can start and play without its cluster."""

    interruptible = True

    def __init__(self, address: str) -> None:
        super().__init__(0)
        self._address = address
        self._link: Link | None = None
        remote.version()  # Cache the version now, before an upgrade can replace the files.
        # A refusal reports a lost cluster in one line, so silence Dask's many lines about it.
        for name in ("distributed", "distributed.client", "py.warnings"):
            logging.getLogger(name).setLevel(logging.CRITICAL)

    @property
    def range_seconds(self) -> float:
        """How long a job should take. Longer jobs keep a large cluster's rate of results down."""
        return max(_LEAST_RANGE_SECONDS, self.size / _JOBS_PER_THREAD / _MOST_RESULTS_PER_SECOND)

    async def connect(self) -> None:
        """Wait until the cluster has workers. From then on, `size` follows their number."""
        if not self._link or self._link.is_lost:
            self._link = Link(self._address, self._resize)
        await self._link.ready()

    async def close(self) -> None:
        if self._link:
            await self._link.close()
        await super().close()

    async def _execute(self, work: Callable[[], T]) -> T:
        assert self._link, "connect first"
        return await self._link.run(work)

    def _resize(self, threads: int) -> None:
        self.size = _JOBS_PER_THREAD * threads
        self._start_jobs()
