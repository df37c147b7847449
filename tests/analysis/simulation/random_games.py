"""Random rules, charts and ways of counting, most of which nobody would choose."""

import random

from croupier_server.domain.blackjack.rules import (
    Action,
    Dealer,
    DoubleOn,
    HoleCard,
    Rules,
    Surrender,
)
from croupier_server.domain.blackjack.totals import ACE
from croupier_server.domain.strategy.chart import ROWS, UP_CARDS, Chart, Kind, Row
from croupier_server.domain.strategy.counting import SYSTEMS, Counting, CountingSystem, IndexPlay

SPECIAL_ODDS = {Action.SURRENDER: 0.1, Action.SPLIT: 0.8, Action.DOUBLE: 0.25}


def random_rules(chance: random.Random) -> Rules:
    def coin() -> bool:
        return chance.random() < 0.5

    dealer, hole_card = chance.choice(list(Dealer)), chance.choice(list(HoleCard))
    naturals = hole_card is HoleCard.PEEKED or chance.random() < 0.7
    return Rules(
        decks=chance.choice([1, 1, 1, 2, 2, 6, 8]),
        penetration=chance.choice([0, 0.5, 0.75, 0.95, 1, chance.random()]),
        dealer=dealer,
        hole_card=hole_card,
        naturals=naturals,
        blackjack_pays=chance.choice([(3, 2), (6, 5), (1, 1), (2, 1), (7, 5)]),
        twenty_one_wins=coin(),
        double_on=chance.choice(list(DoubleOn)),
        double_after_split=coin(),
        max_hands=1 if dealer is Dealer.CHASES else chance.choice([1, 2, 3, 4, 4]),
        resplit_aces=coin(),
        hit_split_aces=coin(),
        surrender=Surrender.LATE if hole_card is HoleCard.PEEKED and coin() else Surrender.NONE,
        insurance=naturals and coin(),
    )


def random_chart(chance: random.Random) -> Chart:
    def play(row: Row) -> tuple[Action, ...]:
        actions = [
            action
            for action, odds in SPECIAL_ODDS.items()
            if chance.random() < odds and (action is not Action.SPLIT or row.kind is Kind.PAIR)
        ]
        if actions[-1:] == [Action.SPLIT] and chance.random() < 0.5:
            return tuple(actions)
        return (*actions, Action.HIT if chance.random() < 0.6 else Action.STAND)

    return Chart({(row, up): play(row) for row in ROWS for up in UP_CARDS})


def random_counting(chance: random.Random) -> Counting:
    custom = CountingSystem(tuple(chance.randint(-20, 20) for _ in range(10)))
    plays = [IndexPlay(None, ACE, chance.randint(-3, 3), Action.INSURE, Action.DECLINE)]
    for _ in range(chance.choice([0, 20, 400])):
        row = chance.choice(ROWS)
        actions = [Action.HIT, Action.STAND, Action.DOUBLE, Action.SURRENDER]
        actions += [Action.SPLIT] if row.kind is Kind.PAIR else []
        index = chance.choice([chance.randint(-4, 4)] * 8 + [-100, 100])
        plays.append(IndexPlay(row, chance.choice(UP_CARDS), index, *chance.sample(actions, 2)))
    distinct = {(play.row, play.up, play.decides_surrender): play for play in plays}
    return Counting(chance.choice([*SYSTEMS.values(), custom]), (), tuple(distinct.values()))
