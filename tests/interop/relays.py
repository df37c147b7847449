"""Relays that stand between an example and a real server, to fix its cards and to cause faults."""

import select
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc

from croupier.v1 import blackjack_service_pb2 as pb
from croupier.v1.blackjack_service_pb2_grpc import BlackjackServiceStub
from tests.harness.relays import tcp_relay, traffic

SERVICE = pb.DESCRIPTOR.services_by_name["BlackjackService"]
THREADS = 64  # A watch holds one, even after its caller has gone, until the server next sends.
NO_LINGER = struct.pack("ii", 1, 0)
RST_STREAM = bytes([0, 0, 4, 3, 0])  # how its frame begins: length, type and flags

# Given a request and the server's method for it, returns the reply or the stream of replies.
Detour = Callable[[Any, Callable[[Any], Any], grpc.ServicerContext], Any]


@contextmanager
def call_relay(address: str, **detours: Detour) -> Iterator[str]:
    """Forwards each call to the server, through the detour named after its method if any."""

    def handler(stub: BlackjackServiceStub, name: str) -> Any:
        detour = detours.get(name, lambda request, forward, _: forward(request))

        def relay(request: Any, context: grpc.ServicerContext) -> Any:
            try:
                return detour(request, getattr(stub, name), context)
            except grpc.RpcError as refusal:
                context.set_trailing_metadata(refusal.trailing_metadata())
                context.abort(refusal.code(), refusal.details())

        kind = (
            grpc.unary_stream_rpc_method_handler
            if SERVICE.methods_by_name[name].server_streaming
            else grpc.unary_unary_rpc_method_handler
        )
        request, reply = getattr(pb, f"{name}Request"), getattr(pb, f"{name}Response")
        return kind(relay, request.FromString, reply.SerializeToString)

    with grpc.insecure_channel(address) as channel, ThreadPoolExecutor(THREADS) as threads:
        stub = BlackjackServiceStub(channel)
        handlers = {
            m.name: handler(stub, m.name) for m in SERVICE.methods if not m.client_streaming
        }
        relay = grpc.server(
            threads, [grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)]
        )
        port = relay.add_insecure_port("127.0.0.1:0")
        relay.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            relay.stop(0).wait()
            channel.close()


@contextmanager
def breaking_relay(
    address: str, *, at: bytes, reset: bool
) -> Iterator[tuple[str, threading.Event]]:
    """Forwards bytes, but closes or resets one connection, when the server first sends `at`."""
    broke = threading.Event()

    def forward(client: socket.socket, server: socket.socket) -> None:
        for data, destination in traffic(client, server):
            if destination is client and at in data and not broke.is_set():
                broke.set()
                client.sendall(data[: data.index(at)])
                if reset:
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, NO_LINGER)
                    client.close()
                return
            destination.sendall(data)

    with tcp_relay(address, forward) as relay:
        yield relay, broke


@contextmanager
def resetting_relay(address: str, *, at: bytes, error_code: int) -> Iterator[str]:
    """Forwards HTTP/2, but sends RST_STREAM, as a proxy does, for a frame that holds `at`."""

    def forward(client: socket.socket, server: socket.socket) -> None:
        while True:
            if client in select.select([client, server], [], [])[0]:
                if not (data := client.recv(65536)):
                    return
                server.sendall(data)
            elif header := server.recv(9, socket.MSG_WAITALL):
                size, stream = int.from_bytes(header[:3]), header[5:]
                payload = server.recv(size, socket.MSG_WAITALL) if size else b""
                reset = RST_STREAM + stream + error_code.to_bytes(4)
                client.sendall(reset if at in payload else header + payload)
            else:
                return

    with tcp_relay(address, forward) as relay:
        yield relay
