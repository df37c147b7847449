"""House rules. The contract and the domain give each rule the same name."""

import dataclasses
import functools
from typing import Any

from croupier import v1
from croupier_server.domain.blackjack import rules
from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.blackjack.shorthand import named_rules
from croupier_server.rpc.convert.scalars import EnumMap

ACTIONS = EnumMap(rules.Action, v1.Action)

_ENUMS: dict[str, EnumMap[Any]] = {
    "dealer": EnumMap(rules.Dealer, v1.Dealer),
    "hole_card": EnumMap(rules.HoleCard, v1.HoleCard),
    "double_on": EnumMap(rules.DoubleOn, v1.DoubleOn),
    "surrender": EnumMap(rules.Surrender, v1.Surrender),
    "natural_takes": EnumMap(rules.NaturalTakes, v1.NaturalTakes),
}


def read_rules(message: v1.Rules) -> Rules:
    changes = {field.name: value for field, value in message.ListFields()}
    preset = changes.pop("preset", rules.DEFAULT_PRESET)
    for name in changes.keys() & _ENUMS.keys():
        changes[name] = _ENUMS[name].read(changes[name], name)
    if message.blackjack_pays:
        changes["blackjack_pays"] = rules.parse_ratio(message.blackjack_pays)
    if changes.get("charlie") == 0:
        changes["charlie"] = None
    return named_rules(preset, changes)


@functools.lru_cache(maxsize=1024)
def rules_message(house: Rules) -> v1.Rules:
    """The message is shared: copy it, and don't change it."""
    fields = dataclasses.asdict(house)
    for name, enum in _ENUMS.items():
        fields[name] = enum.numbers[fields[name]]
    fields["blackjack_pays"] = "{}:{}".format(*house.blackjack_pays)
    return v1.Rules(**fields)
