"""The HTTP port: Uvicorn, on the server's own event loop."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from croupier_server.rpc.connect.app import ConnectApp
from croupier_server.serving.certificates import Certificates
from croupier_server.serving.settings import Address, CannotServe

_IDLE_SECONDS = 75
"""A load balancer usually waits a minute, and it should be the one to close an idle connection."""
_BACKLOG = 4096
_PROBE_SECONDS = 60


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The server has its own order in which to stop."""
        yield


class HttpPort:
    def __init__(
        self, app: ConnectApp, address: Address, tls: Certificates | None, max_age: int
    ) -> None:
        listener = _bound(address)
        self.address = Address(address.host, listener.getsockname()[1])
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_IDLE_SECONDS,
            limit_connection_max_age=max_age,
            ssl_context_factory=(lambda *_: tls.for_http()) if tls else None,
        )
        self._server = _Server(config)
        self._serving = asyncio.create_task(self._server.serve([listener]))

    async def stop(self, grace: float) -> None:
        self._server.should_exit = True
        await asyncio.wait([self._serving], timeout=grace)
        for connection in list(self._server.server_state.connections):
            connection.transport.abort()
        await self._serving


def _bound(address: Address) -> socket.socket:
    try:
        (family, *_, place), *_ = socket.getaddrinfo(
            address.host, address.port, type=socket.SOCK_STREAM
        )
        both = address.host == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server(place, family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    except OSError as error:
        why = str(error.strerror).partition(" (")[0].lower()
        raise CannotServe(
            f"Cannot listen on {address}: {why}. Choose another with --http."
        ) from None
    # Probes find watchers that have vanished. Connections take these settings from the listener.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if hasattr(socket, "TCP_KEEPIDLE"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _PROBE_SECONDS)
    return listener
