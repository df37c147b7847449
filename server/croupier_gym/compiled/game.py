"""Everything that the kernels know of the rules, the count and the bets.

The house is the simulator's own, without a strategy. The menu adds what an agent needs and the
simulator does not: the actions that each hand is offered, and how the hand looks.
"""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from croupier_gym.observations import ACTIONS
from croupier_gym.settings import MAX_BETS, Settings
from croupier_server.analysis.simulation.house import MOST_HANDS, empty_house
from croupier_server.analysis.simulation.playbook import write_count
from croupier_server.analysis.simulation.rulebook import write_rules
from croupier_server.domain.blackjack.totals import ACE, TEN, full_shoe
from croupier_server.domain.strategy.counting import Counting, CountingSystem

STAND, HIT, DOUBLE, SPLIT, SURRENDER, INSURE, DECLINE = range(len(ACTIONS))
FIRST_BET = len(ACTIONS)

_GAMES_KEPT = 16
_NO_COUNT = CountingSystem((0,) * TEN)

Menu: TypeAlias = Any
_MENU = np.dtype(
    [
        ("offers", np.uint8, (MOST_HANDS, TEN + 1)),  # [hand, up card] has a bit for each action
        ("looks", np.uint8, (MOST_HANDS, 5)),  # [hand] is its total, soft, pair, cards and hands
        ("full_shoe", np.int16, TEN + 1),  # [card] is how many a new shoe has
        ("has_insurance", np.bool_),
        ("natural_payout", np.float64),
        ("bets", np.float64, MAX_BETS),  # in units, in the order of their actions
        ("bet_choices", np.int64),  # how many of `bets` are in use
        ("smallest_bet", np.float64),
        ("largest_bet", np.float64),
    ],
    align=True,
)


class Game:
    """Environments share a game and only read it, so a copy or a pickle holds just its settings.

    `houses` and `menus` are arrays of one record, which Numba takes faster than the record itself.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.actions = FIRST_BET + len(settings.bets)
        rules, bets = settings.rules, settings.bets
        house = empty_house()
        self.houses, self.menus = house.base, np.zeros(1, _MENU)
        menu = self.menus[0]
        for number, (hand, by_up) in enumerate(write_rules(house, rules).items()):
            menu["offers"][number, ACE:] = [
                sum(1 << ACTIONS.index(action) for action in legal) for legal in by_up
            ]
            menu["looks"][number] = hand.total, hand.soft, hand.pair, hand.cards, hand.hands
        write_count(house, Counting(settings.system or _NO_COUNT), rules.decks)
        menu["full_shoe"][ACE:] = full_shoe(rules.decks)
        menu["has_insurance"] = rules.insurance
        menu["natural_payout"] = float(rules.natural_payout)
        menu["bets"][: len(bets)] = bets
        menu["bet_choices"] = len(bets)
        menu["smallest_bet"], menu["largest_bet"] = min(bets, default=1), max(bets, default=1)

    def __reduce__(self) -> tuple[Any, ...]:
        return game_of, (self.settings,)


@lru_cache(maxsize=_GAMES_KEPT)
def game_of(settings: Settings) -> Game:
    return Game(settings)
