"""Domain objects as bytes: a format version, a CRC-32, then MessagePack under their field names.

Renaming a field or an event, or changing its meaning, needs a new format version and a reader for
the old one. Adding a field with a default does not.
"""

import struct
import zlib
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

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


class Recent:
    """The objects last saved, which spare the next move a decoding.

    One is used only if the database holds exactly its record, and is then given away, so neither
    a rollback, a refusal nor another server can leave it wrong.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._saved: OrderedDict[str, tuple[bytes, Any]] = OrderedDict()

    def keep(self, thing_id: str, record: bytes, value: object) -> None:
        self._saved[thing_id] = record, value
        if len(self._saved) > self._size:
            self._saved.popitem(last=False)

    def take(self, thing_id: str, record: bytes) -> Any:
        saved, value = self._saved.pop(thing_id, (None, None))
        return value if saved == record else None


_EVENT_LIST = Reader(list[tuple[str, msgspec.Raw]])
_EVENTS = {kind.__name__: msgspec.msgpack.Decoder(kind) for kind in Event.__subclasses__()}


def encode_events(events: Sequence[Event]) -> bytes:
    return encode([(type(event).__name__, event) for event in events])


def decode_events(record: bytes) -> list[Event]:
    return [_EVENTS[kind].decode(fields) for kind, fields in _EVENT_LIST.decode(record)]


def _unreadable(why: str) -> Refusal:
    return Refusal(Reason.STORAGE_DAMAGED, f"A stored record {why}.")
