"""Random rule sets for the tests that compare the engines, and a check that they miss nothing.

A rule that is a switch or an enum joins in by itself. Any other needs its values in `_NUMBERS`.
"""

import typing
from contextlib import suppress
from enum import Enum

from croupier_server.domain.blackjack.rules import CHARLIES, MAX_HANDS, Dealer, Rules
from croupier_server.domain.errors import Refusal

TABLE_ONLY = ("seats", "min_bet", "max_bet", "bet_step", "max_spots", "side_bets", "max_side_bet")
"""The rules that change no hand's value. They keep their defaults unless a test gives them."""

# A value that is listed twice comes up twice as often.
_NUMBERS = {
    "decks": [1, 1, 1, 2, 2, 6, 8],
    "penetration": [0, 0.5, 0.75, 0.95, 1],
    "blackjack_pays": [(3, 2), (6, 5), (1, 1), (2, 1), (7, 5)],
    "max_hands": [*range(1, MAX_HANDS + 1), MAX_HANDS],
    "charlie": [None, None, 5, *CHARLIES],
}


def _values(rule, kind):
    if kind is bool:
        return [False, True]
    if isinstance(kind, type) and issubclass(kind, Enum):
        return list(kind)
    assert rule in _NUMBERS, f"List the values of {rule} that the engines should be compared on."
    return _NUMBERS[rule]


VALUES = {
    rule: _values(rule, kind)
    for rule, kind in typing.get_type_hints(Rules).items()
    if rule not in TABLE_ONLY
}


def random_rules(chance, **fixed):
    """A rule set that makes sense, with the `fixed` rules as given."""
    for _ in range(10_000):
        drawn = {rule: chance.choice(values) for rule, values in VALUES.items()}
        if (drawn | fixed)["dealer"] is Dealer.CHASES:
            drawn["max_hands"] = 1
        with suppress(Refusal):
            return Rules(**drawn | fixed)
    raise AssertionError(f"No rule set has {fixed}.")


def covering_rules(chance, ignoring=()):
    """A few rule sets that have every value of every rule between them, for slow comparisons."""
    chosen = []
    for _ in range(50):
        if not never_generated(chosen, ignoring):
            break
        drawn = [random_rules(chance) for _ in range(10)]
        chosen.append(
            min(drawn, key=lambda rules: len(never_generated([*chosen, rules], ignoring)))
        )
    return chosen


def never_generated(rule_sets, ignoring=()):
    """Each rule and value that none of these rule sets has."""
    return [
        (rule, value)
        for rule, values in VALUES.items()
        for value in dict.fromkeys(values)
        if rule not in ignoring and all(getattr(rules, rule) != value for rules in rule_sets)
    ]
