"""Domain objects as bytes: a format version, a CRC-32, then MessagePack under their field names.

Renaming a field or an event, or changing its meaning, needs a new format version and a reader for
the old one. Adding a field with a default does not.
"""

import struct
import zlib
from collections.abc import Sequence
from typing import Generic, TypeVar

import msgspec

from croupier_server.domain.blackjack.events import Event
from croupier_server.domain.errors import Reason, Refusal

T = TypeVar("T")

VERSION = 1

_HEADER = struct.Struct(">BI")
_pack = msgspec.msgpack.Encoder().encode


def encode(value: object) -> bytes:
    body = _pack(value)
    return _HEADER.pack(VERSION, zlib.crc32(body)) + body


class Reader(Generic[T]):
    def __init__(self, shape: type[T]) -> None:
        self._unpack = msgspec.msgpack.Decoder(shape).decode

    def decode(self, record: bytes) -> T:
        try:
            version, checksum = _HEADER.unpack_from(record)
            if version > VERSION:
                raise _unreadable("is from a newer Croupier; upgrade this server")
            body = record[_HEADER.size :]
            if zlib.crc32(body) == checksum:
                return self._unpack(body)
        except (struct.error, TypeError, msgspec.DecodeError):
            pass
        raise _unreadable("is damaged; restore the database from a backup")


_EVENT_LIST = Reader(list[tuple[str, msgspec.Raw]])
_EVENTS = {kind.__name__: msgspec.msgpack.Decoder(kind) for kind in Event.__subclasses__()}


def encode_events(events: Sequence[Event]) -> bytes:
    return encode([(type(event).__name__, event) for event in events])


def decode_events(record: bytes) -> list[Event]:
    return [_EVENTS[kind].decode(fields) for kind, fields in _EVENT_LIST.decode(record)]


def _unreadable(why: str) -> Refusal:
    return Refusal(Reason.STORAGE_DAMAGED, f"A stored record {why}.")
