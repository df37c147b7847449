"""The listening port, with or without TLS."""

import socket
import ssl
from pathlib import Path

import grpc

from croupier_server.domain.limits import MAX_MESSAGE_BYTES
from croupier_server.serving.settings import Address, CannotServe, Settings

_PENDING_CALLS = 50_000

OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second server would share the port without a word
    # Above the real limit, so that a message just past that gets a refusal which names it.
    ("grpc.max_receive_message_length", 4 * MAX_MESSAGE_BYTES),
    # Pings find watchers and servers that have vanished.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A caller may ping too, even while it has no call open.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
    # Calls that arrive faster than they are taken in wait for that. gRPC would start to cancel
    # them at a thousand, with no reason given, whereas our own limits refuse them properly.
    ("grpc.server.max_pending_requests", _PENDING_CALLS),
    ("grpc.server.max_pending_requests_hard_limit", 2 * _PENDING_CALLS),
)


def listen(server: grpc.aio.Server, settings: Settings) -> Address:
    address = settings.listen
    try:
        if settings.tls_cert or settings.tls_key:
            credentials = _credentials(settings.tls_cert, settings.tls_key)
            return Address(address.host, server.add_secure_port(str(address), credentials))
        return Address(address.host, server.add_insecure_port(str(address)))
    except RuntimeError:
        raise CannotServe(
            f"Cannot listen on {address}: {_why_not(address)}. Choose another with --listen."
        ) from None


def _credentials(cert: Path | None, key: Path | None) -> grpc.ServerCredentials:
    if not (cert and key):
        raise CannotServe("TLS needs both --tls-cert and --tls-key.")
    try:
        pair = key.read_bytes(), cert.read_bytes()
        # gRPC would report a bad pair only as a port that cannot be bound.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except ssl.SSLError:
        raise CannotServe(
            f"{cert} and {key} are not a certificate and its unencrypted key, in PEM."
        ) from None
    except OSError as error:
        raise CannotServe(f"Cannot read {error.filename}: {error.strerror}.") from None
    return grpc.ssl_server_credentials([pair])


def _why_not(address: Address) -> str:
    """gRPC does not say, so ask the system."""
    try:
        with socket.socket(socket.AF_INET6 if ":" in address.host else socket.AF_INET) as trial:
            trial.bind((address.host, address.port))
    except OSError as error:
        return str(error.strerror).lower()
    return "the port cannot be opened"
