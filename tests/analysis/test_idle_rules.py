"""The warnings about rules with no effect, audited against the exact engine."""

import doctest
import random
from contextlib import suppress
from dataclasses import replace

import pytest

import croupier
from croupier_server.analysis.exact.api import expected_return
from croupier_server.domain.blackjack import idle_rules, label
from croupier_server.domain.blackjack.label import rules_label
from croupier_server.domain.blackjack.rules import PRESETS
from croupier_server.domain.errors import Refusal
from croupier_server.rpc.convert.rules import read_rules
from tests.analysis.random_rules import VALUES, random_rules
from tests.harness.effort import count


@pytest.mark.parametrize("seed", range(count(1, 40)))
def test_a_rule_that_is_said_to_have_no_effect_has_none(seed):
    rules, shoe = random_rules(random.Random(seed), decks=1), [4] * 9 + [16]
    for name, values in VALUES.items():
        for value in set(values) - {getattr(rules, name)}:
            with suppress(Refusal):
                changed = replace(rules, **{name: value})
                ignored = idle_rules.in_exact_work(idle_rules.EXACT, rules, changed, own_shoe=True)
                if idle_rules.idle_rules(changed, [name], ignored) and (
                    idle_rules.idle_rules(rules, [name], ignored)
                ):
                    assert expected_return(changed, shoe) == pytest.approx(
                        expected_return(rules, shoe), abs=1e-12
                    ), name


def test_a_label_says_enough_to_make_the_rules_again():
    assert doctest.testmod(label) == (0, 1)
    assert [rules_label(rules) for rules in PRESETS.values()] == list(PRESETS)
    for seed in range(200):
        rules = random_rules(random.Random(seed))
        preset, *changes = rules_label(rules).split(", ")
        named = dict(change.split("=") for change in changes)
        assert read_rules(croupier.rules(preset, **named, seats=1, min_bet=0)) == rules
