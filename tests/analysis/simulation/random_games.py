"""Random charts and ways of counting, most of which nobody would choose."""

import random
from dataclasses import replace

from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.totals import ACE
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, HandKind, Row
from croupier_server.domain.strategy.counting import (
    SYSTEMS,
    Counting,
    CountingSystem,
    Rounding,
    SpotStep,
)
from croupier_server.domain.strategy.index_plays import IndexPlay

SPECIAL_ODDS = {Action.SURRENDER: 0.1, Action.SPLIT: 0.8, Action.DOUBLE: 0.25}


def random_chart(chance: random.Random) -> Chart:
    def play(row: Row) -> tuple[Action, ...]:
        actions = [
            action
            for action, odds in SPECIAL_ODDS.items()
            if chance.random() < odds and (action is not Action.SPLIT or row.kind is HandKind.PAIR)
        ]
        if actions[-1:] == [Action.SPLIT] and chance.random() < 0.5:
            return tuple(actions)
        return (*actions, Action.HIT if chance.random() < 0.6 else Action.STAND)

    return Chart({(row, up): play(row) for row in ROWS for up in UP_CARDS})


def random_counting(chance: random.Random, tries: int | None = None) -> Counting:
    """With whole-number tags, and up to `tries` index plays besides insurance."""
    custom = CountingSystem(tuple(chance.randint(-20, 20) for _ in range(10)))
    plays = [IndexPlay(None, ACE, chance.randint(-3, 3), Action.INSURE, Action.DECLINE)]
    for _ in range(tries or chance.choice([0, 20, 400])):
        row = chance.choice(ROWS)
        actions = [Action.HIT, Action.STAND, Action.DOUBLE, Action.SURRENDER]
        actions += [Action.SPLIT] if row.kind is HandKind.PAIR else []
        index = chance.choice([chance.randint(-4, 4)] * 8 + [-100, 100])
        plays.append(IndexPlay(row, chance.choice(UP_CARDS), index, *chance.sample(actions, 2)))
    distinct = {(play.row, play.up, play.decides_surrender): play for play in plays}
    named = [system for name, system in SYSTEMS.items() if name != "halves"]
    return Counting(chance.choice([*named, custom]), (), tuple(distinct.values()))


def with_human_habits(chance: random.Random, counting: Counting) -> Counting:
    """Perhaps with half-point tags, a rough true count, and a count to leave at."""
    halves = CountingSystem(tuple(chance.randint(-3, 3) / 2 for _ in range(10)))
    return replace(
        counting,
        system=chance.choice([counting.system] * 3 + [SYSTEMS["halves"], halves]),
        leave_at=chance.choice([None, None, -3, -1, 0]),
        deck_estimate=chance.choice([None, 0.25, 0.5, 1, 1 / 3]),
        rounding=chance.choice(list(Rounding)),
    )


def random_spots(chance: random.Random) -> tuple[SpotStep, ...]:
    counts = chance.sample(range(-3, 4), chance.randint(1, 3))
    return tuple(SpotStep(count, chance.randint(1, 3)) for count in counts)
