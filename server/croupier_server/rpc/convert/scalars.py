"""Optional fields, enums and times."""

from enum import StrEnum
from typing import Any, Generic, TypeVar

from google.protobuf.duration_pb2 import Duration
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from croupier_server.domain.errors import Reason, Refusal

E = TypeVar("E", bound=StrEnum)
Time = TypeVar("Time", Timestamp, Duration)


def given(message: Message, field: str, otherwise: Any = None) -> Any:
    """An optional field's value, if it is set."""
    return getattr(message, field) if message.HasField(field) else otherwise


class EnumMap(Generic[E]):
    """Pairs a domain enum with the contract's, whose names are the same after a prefix."""

    def __init__(self, domain: type[E], contract: EnumTypeWrapper | Any) -> None:
        prefix = contract.Name(0).removesuffix("UNSPECIFIED")
        self.numbers: dict[E, Any] = {
            member: contract.Value(prefix + member.name) for member in domain
        }
        self._members = {number: member for member, number in self.numbers.items()}
        self._choices = ", ".join(prefix + member.name for member in domain)

    def read(self, number: int, field: str) -> E:
        if number not in self._members:
            raise Refusal(Reason.INVALID_REQUEST, f"Set {field} to one of {self._choices}.")
        return self._members[number]


def set_milliseconds(message: Time, milliseconds: int) -> Time:
    message.seconds, message.nanos = milliseconds // 1000, milliseconds % 1000 * 1_000_000
    return message


def timestamp(milliseconds: int | None) -> Timestamp | None:
    return None if milliseconds is None else set_milliseconds(Timestamp(), milliseconds)


def duration(milliseconds: int | None) -> Duration | None:
    return None if milliseconds is None else set_milliseconds(Duration(), milliseconds)


def milliseconds(span: Duration | None) -> int | None:
    return None if span is None else span.seconds * 1000 + span.nanos // 1_000_000
