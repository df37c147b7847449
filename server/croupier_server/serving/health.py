"""Whether the server is ready for calls: it is while its database answers, until it is stopping."""

import logging
from collections.abc import Iterable

from grpc_health.v1 import health, health_pb2

log = logging.getLogger(__name__)


class Health:
    def __init__(self, service_names: Iterable[str]) -> None:
        self.servicer = health.aio.HealthServicer()
        self._names = ["", *service_names]
        self.database_up: bool | None = None
        self._stopping = False

    def is_ready(self) -> bool:
        return bool(self.database_up) and not self._stopping

    async def report_database(self, *, up: bool) -> None:
        if up == self.database_up or self._stopping:
            return
        if self.database_up is not None:
            log.warning("The database is back" if up else "The database is not answering")
        self.database_up = up
        reply = health_pb2.HealthCheckResponse
        for name in self._names:
            await self.servicer.set(name, reply.SERVING if up else reply.NOT_SERVING)

    async def report_stopping(self) -> None:
        self._stopping = True
        await self.servicer.enter_graceful_shutdown()
