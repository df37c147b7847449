"""A round as a state machine that takes one card a step, so that playing is looking up.

A state is a row of the ten states that the next card can lead to. Rows are built from the end of
the round backwards and equal ones are shared, which leaves the smallest machine that there is.
Two kinds of target need more than a look-up, and are numbered above the rest:

- a fork goes one of two ways by the count, for an index play;
- REPLAY hands the round to plain code, for a split or an insurance bet. Those are rare, and would
  multiply the states many times over. A chain of skipping states then passes over its cards.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from croupier_server.analysis.simulation.house import BET, NATURAL, OUTCOMES, PUSH, turning_counts
from croupier_server.analysis.simulation.marks import ONE_ROUND, ONE_TAG
from croupier_server.domain.blackjack.rules import Action, HoleCard, Rules, Surrender
from croupier_server.domain.blackjack.totals import ACE, TEN, Score, score_points
from croupier_server.domain.strategy.chart import Chart, Kind, Row
from croupier_server.domain.strategy.counting import Counting

# The states below OUTCOMES end a round with that outcome, and go on as START does.
START = OUTCOMES
LONGEST_SKIP = 32
"""State START + n passes over n cards, up to this many."""
PARKED = START + LONGEST_SKIP + 1
"""Takes no further part."""
REPLAY = 1 << 13
"""Above every state: no rules have more than about 5,000."""
FIRST_FORK = REPLAY + 1
_MOST_FORKS = 2**16 - FIRST_FORK

_CARDS = range(ACE, TEN + 1)
_NO_CARD = 0


class Fork(NamedTuple):
    threshold: int
    hidden_tag: int
    """The hole card's, which has left the shoe but not been seen."""
    at_or_above: int
    below: int


Machine: TypeAlias = Any
_MACHINE = np.dtype(
    [
        ("steps", np.int32, (REPLAY, TEN + 1)),  # by state and card, what to add to a mark
        ("forks", np.int32, (_MOST_FORKS, len(Fork._fields))),
    ]
)


def build_machine(rules: Rules, chart: Chart, player: Counting) -> Machine:
    return _Builder(rules, chart, player).machine()


@cache
def _with_card(hand: Score, card: int) -> Score:
    points = hand.total - 10 * hand.soft + card
    soft = points <= 11 and (hand.soft or card == ACE)
    return Score(points + 10 * soft, soft)


class _Builder:
    """Each method gives the state for one moment of a round. A missing hole card is _NO_CARD."""

    def __init__(self, rules: Rules, chart: Chart, player: Counting) -> None:
        self._rules, self._chart, self._player = rules, chart, player
        self._rows: dict[tuple[int, ...], int] = {}
        self._forks: dict[Fork, int] = {}
        self._tags = (0, *player.system.tags)
        self._insurance = [
            (count, Action.INSURE if rules.insurance and player.insures(count) else Action.DECLINE)
            for count in turning_counts(player, [None], ACE)
        ]
        # Many paths meet at each moment. The caches belong to this builder, and go with it.
        for name in ("_dealt", "_choices", "_hit", "_drawn", "_double", "_stood", "_dealer_turn"):
            setattr(self, name, cache(getattr(self, name)))

    def machine(self) -> Machine:
        start = [self._dealing(card) for card in _CARDS]
        skips = [[START + cards] * TEN for cards in range(LONGEST_SKIP)]
        rows = [*[start] * (START + 1), *skips, [PARKED] * TEN, *self._rows]
        targets = np.array(rows)
        machine: Machine = np.zeros(1, _MACHINE)[0]
        machine["steps"][: len(rows), ACE:] = (
            (targets - np.arange(len(rows))[:, np.newaxis])
            + (targets < OUTCOMES) * ONE_ROUND
            + np.array(self._player.system.tags) * ONE_TAG
        )
        for fork, state in self._forks.items():
            machine["forks"][state - FIRST_FORK] = fork
        return machine

    def _state(self, targets: Iterable[int]) -> int:
        return self._rows.setdefault(tuple(targets), PARKED + 1 + len(self._rows))

    def _by_count(
        self, choices: list[tuple[int, Action]], hole: int, after: Callable[[Action], int]
    ) -> int:
        """Forks that lead to the choice for the count, given each from its lowest count."""
        state = previous = after(choices[0][1])
        for count, action in choices[1:]:
            if (target := after(action)) != previous:
                fork = Fork(count, self._tags[hole], target, state)
                state = self._forks.setdefault(fork, FIRST_FORK + len(self._forks))
                previous = target
        return state

    def _dealing(self, first: int) -> int:
        def second_card(hole: int) -> int:
            return self._state(
                self._dealt(score_points([first, card]), first if card == first else 0, hole)
                for card in _CARDS
            )

        if self._rules.hole_card is HoleCard.NONE:
            return second_card(_NO_CARD)
        return self._state(map(second_card, _CARDS))

    def _dealt(self, hand: Score, pair: int, hole: int) -> int:
        """Only the up card is still to come. `pair` is the points of each card, or 0."""
        turns = [self._first_turn(hand, pair, up, hole) for up in _CARDS]
        under_ace = self._by_count(
            self._insurance, hole, lambda action: REPLAY if action is Action.INSURE else turns[0]
        )
        return self._state([under_ace, *turns[1:]])

    def _first_turn(self, hand: Score, pair: int, up: int, hole: int) -> int:
        if self._rules.naturals and hand.total == 21:
            return self._unless_natural(up, hole, NATURAL, 0)
        if self._rules.hole_card is HoleCard.PEEKED and self._is_natural(up, hole):
            return PUSH - BET
        return self._turn(hand, pair, True, up, hole)

    def _turn(self, hand: Score, pair: int, two_cards: bool, up: int, hole: int) -> int:
        if hand.total >= 21:
            return self._stood(hand.total, BET, up, hole)

        def after(action: Action) -> int:
            if action is Action.HIT:
                return self._hit(hand, up, hole)
            if action is Action.STAND:
                return self._stood(hand.total, BET, up, hole)
            if action is Action.DOUBLE:
                return self._double(hand, up, hole)
            return REPLAY if action is Action.SPLIT else PUSH - BET // 2

        return self._by_count(self._choices(hand, pair, two_cards, up), hole, after)

    def _choices(
        self, hand: Score, pair: int, two_cards: bool, up: int
    ) -> list[tuple[int, Action]]:
        rules, player = self._rules, self._player
        legal = {
            Action.HIT: True,
            Action.STAND: True,
            Action.DOUBLE: two_cards and rules.may_double(hand.total, soft=hand.soft),
            Action.SPLIT: pair and rules.max_hands > 1,
            Action.SURRENDER: two_cards and rules.surrender is Surrender.LATE,
        }
        rows = [Row(Kind.PAIR, pair)] if pair else []
        rows.append(Row(Kind.SOFT if hand.soft else Kind.HARD, hand.total))

        def choice(count: int) -> Action:
            plays = (player.play(row, up, self._chart.plays[row, up], count) for row in rows)
            return next((each for play in plays for each in play if legal[each]), Action.STAND)

        return [(count, choice(count)) for count in turning_counts(player, rows, up)]

    def _hit(self, hand: Score, up: int, hole: int) -> int:
        return self._state(self._drawn(_with_card(hand, card), up, hole) for card in _CARDS)

    def _drawn(self, hand: Score, up: int, hole: int) -> int:
        return self._turn(hand, 0, False, up, hole)

    def _double(self, hand: Score, up: int, hole: int) -> int:
        totals = (_with_card(hand, card).total for card in _CARDS)
        return self._state(self._stood(total, 2 * BET, up, hole) for total in totals)

    def _stood(self, total: int, stake: int, up: int, hole: int) -> int:
        if total > 21:
            return PUSH - stake
        if total == 21 and self._rules.twenty_one_wins:
            return self._unless_natural(up, hole, stake, -stake)
        if hole == _NO_CARD:
            return self._state(self._stood(total, stake, up, card) for card in _CARDS)
        if self._is_natural(up, hole):
            return PUSH - stake
        return self._dealer_turn(score_points([up, hole]), total, stake)

    def _unless_natural(self, up: int, hole: int, net: int, otherwise: int) -> int:
        """The round's net is settled, unless the dealer has a natural."""
        if hole == _NO_CARD and self._is_natural(up, ACE + TEN - up):
            return self._state(self._unless_natural(up, card, net, otherwise) for card in _CARDS)
        return PUSH + (otherwise if self._is_natural(up, hole) else net)

    def _is_natural(self, up: int, hole: int) -> bool:
        return self._rules.naturals and {up, hole} == {ACE, TEN}

    def _dealer_turn(self, dealer: Score, total: int, stake: int) -> int:
        if dealer.bust:
            return PUSH + stake
        if self._rules.dealer_draws(dealer.total, soft=dealer.soft, player_total=total):
            return self._state(
                self._dealer_turn(_with_card(dealer, card), total, stake) for card in _CARDS
            )
        return PUSH + stake * ((total > dealer.total) - (total < dealer.total))
