"""Server reflection that also finds methods, as `grpcurl describe pkg.Service.Method` needs."""

from collections.abc import Iterable
from typing import Any, cast

import grpc
from google.protobuf import descriptor_pool
from grpc_reflection.v1alpha import reflection


class _PoolWithMethods:
    def __init__(self) -> None:
        self._pool = descriptor_pool.Default()

    def FindFileContainingSymbol(self, symbol: str) -> Any:
        try:
            return self._pool.FindFileContainingSymbol(symbol)
        except KeyError:
            return self._pool.FindMethodByName(symbol).containing_service.file

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)


def add_reflection(server: grpc.aio.Server, service_names: Iterable[str]) -> None:
    pool = cast(descriptor_pool.DescriptorPool, _PoolWithMethods())
    reflection.enable_server_reflection([*service_names, reflection.SERVICE_NAME], server, pool)
