"""The fields of every analysis reply that name its rules, and warn of rules with no effect."""

from collections.abc import Iterable
from typing import Any, Protocol

from croupier import v1
from croupier_server.domain.blackjack import idle_rules
from croupier_server.domain.blackjack.idle_rules import RULE_NAMES, Ignored
from croupier_server.domain.blackjack.label import rules_label
from croupier_server.domain.blackjack.rules import DEFAULT_PRESET, PRESETS, VEGAS, Rules
from croupier_server.rpc.convert.rules import rules_message

_IN_EVERY_REPLY = set(RULE_NAMES) - {"max_bet", "charlie"}


class _Question(Protocol):
    @property
    def rules(self) -> v1.Rules: ...


def rule_warnings(message: v1.Rules, rules: Rules, ignored: Ignored) -> list[str]:
    return idle_rules.idle_rules(rules, _rules_set(message, rules), ignored)


def name_fields(rules: Rules) -> dict[str, Any]:
    return {"rules": rules_message(rules), "rules_label": rules_label(rules)}


def rule_fields(
    message: v1.Rules, rules: Rules, ignored: Ignored, warnings: Iterable[str] = ()
) -> dict[str, Any]:
    return {**name_fields(rules), "warnings": [*rule_warnings(message, rules, ignored), *warnings]}


def exact_fields(
    request: _Question, rules: Rules, ignored: Ignored = idle_rules.EXACT
) -> dict[str, Any]:
    own_shoe = any(getattr(request, name, None) for name in ("shoe", "unseen"))
    ignored = idle_rules.in_exact_work(ignored, _preset(request.rules) or VEGAS, rules, own_shoe)
    return rule_fields(request.rules, rules, ignored)


def _preset(message: v1.Rules) -> Rules | None:
    """The preset that the message names, or None if it gives shorthand instead."""
    return PRESETS.get((message.preset or DEFAULT_PRESET).strip().lower())


def _rules_set(message: v1.Rules, rules: Rules) -> set[str]:
    """The rules that the caller chose, in a field or by shorthand that changed them."""
    named = {field.name for field, _ in message.ListFields()} - {"preset"}
    if named >= _IN_EVERY_REPLY:
        return set()  # These rules were copied from an earlier reply, which gave the warnings.
    if _preset(message):
        return named
    return named | {name for name in RULE_NAMES if getattr(rules, name) != getattr(VEGAS, name)}
