"""Server reflection, in both of its versions, which differ only in name."""

from collections.abc import Iterable
from typing import Any, cast

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, text_format
from grpc_reflection.v1alpha import reflection, reflection_pb2

from croupier_server.transport.contract import commented_files

_VERSIONS = [f"grpc.reflection.{version}.ServerReflection" for version in ("v1", "v1alpha")]


class _CommentedFile:
    """A file's descriptor, whose copies have the comments that `grpcurl describe` shows."""

    def __init__(self, file: Any) -> None:
        self._file, self.name = file, file.name

    @property
    def dependencies(self) -> list["_CommentedFile"]:
        return list(map(_CommentedFile, self._file.dependencies))

    def CopyToProto(self, proto: descriptor_pb2.FileDescriptorProto) -> None:
        if commented := commented_files().get(self.name):
            proto.CopyFrom(commented)
        else:
            self._file.CopyToProto(proto)


class _Pool:
    """A descriptor pool that also finds methods, as `grpcurl describe pkg.Service.Method` needs."""

    def __init__(self) -> None:
        self._pool = descriptor_pool.Default()

    def FindFileByName(self, name: str) -> _CommentedFile:
        return _CommentedFile(self._pool.FindFileByName(name))

    def FindFileContainingSymbol(self, symbol: str) -> _CommentedFile:
        try:
            return _CommentedFile(self._pool.FindFileContainingSymbol(symbol))
        except KeyError:
            return _CommentedFile(self._pool.FindMethodByName(symbol).containing_service.file)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)


def add_reflection(server: grpc.aio.Server, service_names: Iterable[str]) -> None:
    _describe_v1()
    pool = cast(descriptor_pool.DescriptorPool, _Pool())
    servicer = reflection.aio.ReflectionServicer([*service_names, *_VERSIONS], pool)
    handler = grpc.stream_stream_rpc_method_handler(
        servicer.ServerReflectionInfo,
        reflection_pb2.ServerReflectionRequest.FromString,
        reflection_pb2.ServerReflectionResponse.SerializeToString,
    )
    server.add_generic_rpc_handlers(
        [
            grpc.method_handlers_generic_handler(name, {"ServerReflectionInfo": handler})
            for name in _VERSIONS
        ]
    )


def _describe_v1() -> None:
    """The library has only v1alpha, and a service that is listed must have a description."""
    alpha = descriptor_pb2.FileDescriptorProto.FromString(reflection_pb2.DESCRIPTOR.serialized_pb)
    renamed = text_format.MessageToString(alpha).replace("v1alpha", "v1")
    described = text_format.Parse(renamed, descriptor_pb2.FileDescriptorProto())
    descriptor_pool.Default().AddSerializedFile(described.SerializeToString())
