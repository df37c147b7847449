"""Events as messages. The contract and the domain give each event and field the same name."""

from collections.abc import Callable, Iterable
from typing import Any

from croupier import v1
from croupier_server.domain.blackjack.events import Cause
from croupier_server.rpc.convert.cards import CARDS, card_messages
from croupier_server.rpc.convert.rules import ACTIONS, rules_message
from croupier_server.rpc.convert.scalars import EnumMap, duration, timestamp
from croupier_server.rpc.convert.tables import OUTCOMES
from croupier_server.store.journal import LoggedEvent


def kind_fields(event: type[v1.Event | v1.GameEvent]) -> dict[str, str]:
    """The field for each kind of event, by the name of its class."""
    fields = event.DESCRIPTOR.oneofs_by_name["kind"].fields
    return {field.message_type.name: field.name for field in fields if field.message_type}


KIND_FIELDS = kind_fields(v1.Event)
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


def event_messages(events: Iterable[LoggedEvent]) -> list[v1.Event]:
    return [event_message(logged) for logged in events]


def event_message(logged: LoggedEvent) -> v1.Event:
    fields = {
        name: _CONVERSIONS[name](value) if name in _CONVERSIONS else value
        for name, value in vars(logged.event).items()
    }
    kind: dict[str, Any] = {KIND_FIELDS[type(logged.event).__name__]: fields}
    return v1.Event(number=logged.number, time=timestamp(logged.time), round=logged.round, **kind)
