"""What both clients need in order to connect: settings and credentials."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import grpc

from croupier._call import Call, seconds
from croupier._channels import Channels
from croupier._requests import Seconds, wrong_type
from croupier._retries import Attempts, closed
from croupier.errors import CroupierError, InvalidArgumentError, UnavailableError

DEFAULT_ADDRESS = "127.0.0.1:50051"
DEFAULT_TIMEOUT = 10.0
DEFAULT_ANALYSIS_TIMEOUT = 300.0
"""This is long because a new install compiles its kernels during the first analysis."""

ChannelOptions = Mapping[str, str | int] | Iterable[tuple[str, str | int]] | None

_OPTIONS: dict[str, str | int] = {
    "grpc.lb_policy_name": "round_robin",
    # gRPC's own pauses between connection attempts grow to two minutes.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    # Despite its name, this is how long an address may take to answer.
    "grpc.min_reconnect_backoff_ms": 3000,
    "grpc.dns_min_time_between_resolutions_ms": 500,
    "grpc.use_local_subchannel_pool": 1,
    # Together these detect a dead connection in time to retry within the default timeout.
    "grpc.keepalive_time_ms": 5500,
    "grpc.http2.ping_timeout_ms": 3500,
    "grpc.keepalive_timeout_ms": 3500,
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.max_receive_message_length": 32 * 1024 * 1024,
}
_LOOPBACK = ("127.", "localhost:", "[::1]:")


class Connection:
    """A client's settings and channels. Its `library` is either `grpc` or `grpc.aio`."""

    def __init__(
        self,
        library: Any,
        address: str,
        *,
        api_key: str | None,
        ca_file: str | os.PathLike[str] | None,
        tls: bool,
        timeout: Seconds,
        analysis_timeout: Seconds,
        channel_options: ChannelOptions,
    ) -> None:
        if not isinstance(address, str):
            raise wrong_type("address", f"text, such as {DEFAULT_ADDRESS!r}", address)
        self.address = address
        self.metadata = _authorization(api_key or "")
        self.timeout = seconds("timeout", timeout)
        self.analysis_timeout = seconds("analysis_timeout", analysis_timeout)
        self.closed = False
        options = _options(address, channel_options)
        if tls or ca_file:
            credentials = grpc.ssl_channel_credentials(_read_ca(ca_file) if ca_file else None)
            self.channels = Channels(address, library.secure_channel, credentials, options)
        else:
            self.channels = Channels(address, library.insecure_channel, options)

    def attempts(self, call: Call, *, analysis: bool = False) -> Attempts:
        usual = self.analysis_timeout if analysis else self.timeout
        return Attempts(usual if call.timeout is None else call.timeout, call.request_id)

    def send(self, call: Call, timeout: float | None) -> Any:
        """Send the call once. The call's metadata overrides the client's of the same name."""
        metadata: tuple[tuple[str, str | bytes], ...] = self.metadata
        if call.metadata:
            own = dict(call.metadata)
            metadata = (*(entry for entry in metadata if entry[0] not in own), *call.metadata)
        return self.channels.current.send(call.request, timeout, metadata)

    def cut_off(self) -> CroupierError:
        """The error for a call whose channel or stream was closed while it was running."""
        return closed() if self.closed else UnavailableError("The connection was closed.")


def _authorization(api_key: str) -> tuple[tuple[str, str], ...]:
    if not isinstance(api_key, str):
        raise wrong_type("api_key", "text", type(api_key))
    api_key = api_key.strip()
    if not (api_key.isascii() and api_key.isprintable()):
        raise InvalidArgumentError("That is not an API key; copy it again.", "INVALID_REQUEST")
    return (("authorization", f"Bearer {api_key}"),) if api_key else ()


def _options(address: str, given: ChannelOptions) -> list[tuple[str, str | int]]:
    try:
        own = dict(given or ())
        if not all(isinstance(name, str) and isinstance(own[name], str | int) for name in own):
            raise TypeError
    except (TypeError, ValueError):
        raise wrong_type("channel_options", "a dict of text or whole numbers", given) from None
    proxy = {"grpc.enable_http_proxy": int(not address.startswith(_LOOPBACK))}
    return list((_OPTIONS | proxy | own).items())


def _read_ca(ca_file: str | os.PathLike[str]) -> bytes:
    if not isinstance(ca_file, str | os.PathLike):
        raise wrong_type("ca_file", "a path", ca_file)
    try:
        certificates = Path(ca_file).read_bytes()
    except OSError as error:
        why = f"Cannot read the CA file {ca_file}: {error.strerror}."
        raise InvalidArgumentError(why, "INVALID_REQUEST") from None
    if b"-----BEGIN CERTIFICATE-----" not in certificates:
        why = f"The CA file {ca_file} holds no certificate in PEM form."
        raise InvalidArgumentError(why, "INVALID_REQUEST")
    return certificates
