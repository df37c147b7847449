"""Rules in a few words, to name them in a result."""

from dataclasses import fields, replace
from functools import lru_cache

from croupier_server.domain.blackjack.rules import (
    PRESETS,
    SIMPLE,
    Dealer,
    DoubleOn,
    HoleCard,
    NaturalTakes,
    Rules,
    Surrender,
)
from croupier_server.domain.blackjack.shorthand import named_rules

_NOT_OF_THE_GAME = ("seats", "min_bet", "max_bet")
_DOUBLES = {DoubleOn.NINE_TO_ELEVEN: "D9", DoubleOn.TEN_TO_ELEVEN: "D10"}
_SURRENDERS = {Surrender.LATE: "LS", Surrender.EARLY: "ES", Surrender.EARLY_NOT_ACE: "ES10"}
_NO_HOLE_CARD = {
    NaturalTakes.ALL: "ENHC",
    NaturalTakes.ORIGINAL: "OBO",
    NaturalTakes.ORIGINAL_AND_BUSTED: "OBBO",
}


@lru_cache(maxsize=1024)
def rules_label(rules: Rules) -> str:
    """A preset's name or shorthand, and then by name any rules that those can't say.

    >>> rules_label(named_rules("h17 ls", {"charlie": 6}))
    '6D H17 DAS LS 75%, charlie=6'
    """
    for name, preset in PRESETS.items():
        if not _changes(preset, rules):
            return name
    if rules.dealer is Dealer.CHASES or not rules.naturals:
        return ", ".join(["simple", *_changes(SIMPLE, rules)])
    words = _shorthand(rules)
    return ", ".join([words, *_changes(named_rules(words, {}), rules)])


def _shorthand(rules: Rules) -> str:
    words = [
        f"{rules.decks}D",
        "H17" if rules.dealer is Dealer.HITS_SOFT_17 else "S17",
        "DAS" if rules.double_after_split else "NDAS",
        _DOUBLES.get(rules.double_on),
        _SURRENDERS.get(rules.surrender),
        rules.resplit_aces and "RSA",
        rules.hit_split_aces and "HSA",
        rules.hole_card is not HoleCard.PEEKED and _NO_HOLE_CARD[rules.natural_takes],
        rules.blackjack_pays != (3, 2) and _written(rules.blackjack_pays),
        f"{round(100 * rules.penetration, 1):g}%" if rules.penetration else "CSM",
    ]
    return " ".join(word for word in words if word)


def _changes(base: Rules, rules: Rules) -> list[str]:
    if abs(base.penetration - rules.penetration) < 0.0006:  # as near as a label gives it
        base = replace(base, penetration=rules.penetration)
    names = [field.name for field in fields(Rules) if field.name not in _NOT_OF_THE_GAME]
    changed = [name for name in names if getattr(base, name) != getattr(rules, name)]
    return [f"{name}={_written(getattr(rules, name))}" for name in changed]


def _written(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3g}"
    return "{}:{}".format(*value) if isinstance(value, tuple) else str(value)
