"""Tables' and games' events as messages. The contract and the domain use the same names."""

from collections.abc import Callable, Iterable
from dataclasses import is_dataclass
from typing import Any, TypeVar

from google.protobuf.message import Message

from croupier import v1
from croupier_server.domain.blackjack.events import Cause
from croupier_server.domain.games.events import Shown, ShownText, Unpublished, Veil
from croupier_server.domain.games.piles import NOBODY, Viewer
from croupier_server.domain.games.veils import unpacked
from croupier_server.rpc.convert.cards import CARDS, card_messages
from croupier_server.rpc.convert.games import card_field
from croupier_server.rpc.convert.rules import ACTIONS, rules_message
from croupier_server.rpc.convert.scalars import EnumMap, duration, set_milliseconds, timestamp
from croupier_server.rpc.convert.tables import OUTCOMES
from croupier_server.store.kinds.journaled import LoggedEvent

Reply = TypeVar("Reply", bound=Any)

KIND_FIELDS = {
    field.message_type.name: field.name
    for message in (v1.Event, v1.GameEvent)
    for field in message.DESCRIPTOR.oneofs_by_name["kind"].fields
    if field.message_type
}
"""The field that holds each kind of event, by the name of the event's class."""

_PLAIN = {str, int, type(None)}
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "action": ACTIONS.numbers.get,
    "bet_timeout": duration,
    "card": CARDS.get,
    "cause": EnumMap(Cause, v1.Cause).numbers.get,
    "deadline": timestamp,
    "legal_actions": lambda actions: [ACTIONS.numbers[action] for action in actions],
    "outcome": OUTCOMES.numbers.get,
    "rules": rules_message,
    "stack": card_messages,
    "turn_timeout": duration,
}


def with_events(reply: Reply, events: Iterable[LoggedEvent], viewer: Viewer = "") -> Reply:
    """Append events, as that viewer saw them, to a reply's list of `Event` or `GameEvent`."""
    for logged in events:
        fill_event(reply.events.add(), logged, viewer)
    return reply


def fill_event(message: Any, logged: LoggedEvent, viewer: Viewer = "") -> None:
    message.number = logged.number
    set_milliseconds(message.time, logged.time)
    if logged.round:
        message.round = logged.round
    fill_fields(getattr(message, KIND_FIELDS[type(logged.event).__name__]), logged.event, viewer)


def fill_fields(message: Any, source: Any, viewer: Viewer) -> None:
    message.SetInParent()
    for name in source.__dataclass_fields__:
        value = getattr(source, name)
        if type(value) in _PLAIN and name not in _CONVERSIONS:  # Most fields end here.
            if value is not None:
                setattr(message, name, value)
            continue
        if isinstance(value, Shown):
            message.MergeFromString(b"".join(map(card_field, value.as_seen_by(viewer))))
            continue
        if name in _CONVERSIONS:
            value = _CONVERSIONS[name](value)
        if value is False:  # In an event, unset means false, even for an optional field.
            continue
        if isinstance(value, (str, int)):
            setattr(message, name, value)
        elif isinstance(value, Message):
            getattr(message, name).CopyFrom(value)
        elif not value or value == NOBODY or isinstance(value, Unpublished):
            continue
        elif isinstance(value, ShownText):
            message.text = value.as_seen_by(viewer)
        elif isinstance(value, Veil):
            _fill_veil(message, value, viewer)
        elif is_dataclass(value):
            fill_fields(getattr(message, name), value, viewer)
        elif is_dataclass(value[0]):
            for item in value:
                fill_fields(getattr(message, name).add(), item, viewer)
        else:
            getattr(message, name).extend(value)


def _fill_veil(message: Any, veil: Veil, viewer: Viewer) -> None:
    message.veil.nonce = veil.nonce
    if left := veil.places:
        message.veil.places.extend(unpacked(left.veiled))
        message.places.extend(unpacked(left.plain) if left.to.includes(viewer) else ())
    if laid := veil.to_place:
        (message.veil.to_place,) = unpacked(laid.veiled)
        if laid.to.includes(viewer):
            (message.to_place,) = unpacked(laid.plain)
