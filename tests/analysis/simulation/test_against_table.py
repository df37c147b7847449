"""The simulator and the table engine play the same shoes, and must settle every round alike."""

import random
from collections import Counter
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

from croupier_server.analysis.simulation.lanes import build_ledger, play_rack
from croupier_server.analysis.simulation.plan import Simulation
from croupier_server.analysis.simulation.report import parts_per_unit
from croupier_server.analysis.simulation.run import net_parts, tables, tally_of
from croupier_server.analysis.simulation.shoes import LANES, bring_next_shoe, build_rack
from croupier_server.domain.blackjack import play, seats
from croupier_server.domain.blackjack.opening import open_table
from croupier_server.domain.blackjack.rules import Action
from croupier_server.domain.blackjack.shoe import complete_stack
from croupier_server.domain.blackjack.totals import POINTS
from croupier_server.domain.strategy.chart import Chart
from croupier_server.domain.strategy.counting import MAX_COUNT, running_count
from tests.analysis.simulation.random_games import random_chart, random_counting, random_rules

BET = 10
ROUNDS = 250


def points(cards):
    return [POINTS[card[0]] for card in cards]


class Player:
    """Plays given shoes at a real table, counting the cards in plain Python."""

    def __init__(self, simulation):
        self.simulation, self.rules = simulation, simulation.rules
        self.move = open_table(self.rules, 0, bytes)
        self.table = self.move.table
        seats.join(self.move, "ada", 10**6)
        self.seat = self.table.seat("ada")
        # Its generators follow the simulator's, to shuffle the discards in the same way.
        self.twin = build_rack(self.rules.decks, simulation.seed, 0)

    def rounds(self, shoes):
        """Each round's count at the bet, and its net."""
        for lane, shoe in enumerate(shoes):
            self.table.next_shoe.stack = complete_stack(shoe, self.rules.decks)
            yield self.count(), self.play_round()
            while self.table.shoe:
                yield self.count(), self.play_round_that_may_empty(self.table.shoe, lane)

    def play_round_that_may_empty(self, shoe, lane):
        discards, following = shoe.gone, self.table.next_shoe
        generator = self.twin["generators"].copy()
        following.stack = self.shuffled(discards, lane)
        net = self.play_round()
        if following.dealt:
            # The simulator keeps the cards on the table in the order that they were dealt.
            following.withheld = shoe.gone[len(discards) :]
        else:
            self.twin["generators"] = generator
        return net

    def shuffled(self, discards, lane):
        size, cards = self.rules.shoe_size, self.twin["cards"][:, lane]
        if len(discards) < size - 100:
            return []
        cards[: len(discards)] = points(discards)
        bring_next_shoe(self.twin, lane, len(discards), size)
        by_worth = {worth: [] for worth in range(1, 11)}
        for card in discards:
            by_worth[POINTS[card[0]]].append(card)
        return [by_worth[worth].pop() for worth in cards[size : size + len(discards)].tolist()]

    def count(self):
        seen = Counter(points(self.table.shoe.gone if self.table.shoe else []))
        if self.table.hole_card_down:
            seen.subtract(points(self.table.dealer_cards[:1]))
        system = self.simulation.player.system
        running = running_count(system, self.rules.decks, [seen[worth] for worth in range(1, 11)])
        return system.playing_count(running, self.rules.shoe_size - seen.total())

    def play_round(self):
        chips = self.seat.chips
        seats.bet(self.move, "ada", BET)
        while self.seat.offered:
            play.act(self.move, "ada", self.decision())
        return self.seat.chips - chips

    def decision(self):
        player, count = self.simulation.player, self.count()
        if Action.INSURE in self.seat.offered:
            return Action.INSURE if player.insures(count) else Action.DECLINE
        [up] = points([self.table.up_card])
        chart = Chart(PlaysAtCount(self.simulation, count))
        hand = self.seat.hands[self.seat.hand_index]
        return chart.action(points(hand.cards), up, self.seat.offered)


class PlaysAtCount:
    def __init__(self, simulation, count):
        self.simulation, self.count = simulation, count

    def __getitem__(self, cell):
        return self.simulation.player.play(*cell, self.simulation.chart.plays[cell], self.count)


def random_shoe(chance, decks, clumped):
    """A clumped shoe is nearly sorted, which makes for resplits, long hands and wild counts."""
    ranks = chance.sample(list(POINTS), len(POINTS))
    spread = 2.5 if clumped else 1000
    shoe = [(ranks.index(rank) + chance.uniform(0, spread), rank) for rank in ranks * 4 * decks]
    return [rank for _, rank in sorted(shoe)]


def simulated(simulation, shoes):
    rules = simulation.rules
    rack, ledger = build_rack(rules.decks, simulation.seed, 0), build_ledger(simulation.rounds)
    rack["cards"][: rules.shoe_size] = np.transpose([points(shoe) for shoe in shoes])
    rack["shuffled"] = rules.shoe_size
    play_rack(*tables(simulation), rack, ledger)
    outcomes = ledger["latest"][: ledger["played"]].tolist()
    return [net_parts(rules, outcome) for outcome in outcomes], tally_of(rules, ledger)


@pytest.mark.parametrize("seed", range(60))
def test_every_round_settles_alike(seed):
    chance = random.Random(seed)
    rules = random_rules(chance)
    counting = random_counting(chance) if seed % 3 else None
    simulation = Simulation(rules, random_chart(chance), ROUNDS, seed, counting)
    shoes = [
        random_shoe(chance, rules.decks, clumped=(seed + lane) % 4 == 1) for lane in range(LANES)
    ]

    nets, tally = simulated(simulation, shoes)

    parts = Fraction(parts_per_unit(rules), BET)
    at_table = [
        (min(max(count, -MAX_COUNT - 1), MAX_COUNT + 1), net * parts)
        for count, net in islice(Player(simulation).rounds(shoes), ROUNDS)
    ]
    assert nets
    assert nets == [net for _, net in at_table]
    assert tally.outcomes == Counter(at_table)
