"""A seat's spots are dealt, played and settled as the same cards would be at neighbouring seats."""

import random
from dataclasses import replace

from croupier_server.domain.blackjack import opening, play, seats
from croupier_server.domain.blackjack.rules import Action, Dealer
from croupier_server.domain.blackjack.stakes import SideStake, SpotBet
from tests.analysis.random_rules import random_rules
from tests.domain.blackjack.test_random_play import PAYTABLES
from tests.harness.effort import count

CHIPS = 10**6


def rounds_played(rules, seed, players):
    """Play some rounds in which `players[n]` holds the nth spot, and give all that happened."""
    rng, rounds = random.Random(seed), []
    move = opening.open_table(rules, 0, bytes, seed=seed, stack=rng.sample("AAAATTKK888", 11))
    table = move.table
    for player in dict.fromkeys(players):
        seats.join(move, player, CHIPS)
    for _ in range(10):
        sides = tuple(SideStake(paytable.name, rng.randint(1, 3)) for paytable in PAYTABLES)
        bets = [(player, SpotBet(rng.randint(3, 20), sides)) for player in players]
        for seat in table.seats:
            seats.bet(move, seat.player_id, spots=[b for who, b in bets if who == seat.player_id])
        offers = []
        while seat := next((seat for seat in table.seats if seat.offered), None):
            offers.append(seat.offered)
            action = Action.SPLIT if Action.SPLIT in seat.offered else rng.choice(seat.offered)
            is_for_less = action is Action.DOUBLE and rules.double_for_less
            play.act(move, seat.player_id, action, amount=2 if is_for_less else None)
        spots = [spot for seat in table.seats for spot in seat.spots]
        won = sum(seat.chips - CHIPS for seat in table.seats)
        rounds.append((offers, spots, table.dealer_cards, won))
    return rounds


def test_spots_settle_as_neighbouring_seats_do():
    later_spots = []
    for seed in range(count(40, 400)):
        rng = random.Random(seed)
        players = rng.choice(["aa", "aaa", "aaaaa", "abb", "aabbb"])
        rules = random_rules(
            rng,
            dealer=rng.choice([Dealer.STANDS_SOFT_17, Dealer.HITS_SOFT_17]),
            max_spots=1,
            side_bets=PAYTABLES,
            double_for_less=seed % 2 == 0,
            **({"even_money": True, "blackjack_pays": (3, 2)} if seed % 3 == 0 else {}),
        )
        with_spots = replace(rules, seats=len(set(players)), max_spots=players.count(players[-1]))
        played = rounds_played(with_spots, seed, players)
        assert played == rounds_played(replace(rules, seats=5), seed, "vwxyz"[: len(players)])
        later_spots += [spots[-1] for _, spots, _, _ in played]
    assert any(len(spot.hands) > 1 for spot in later_spots)
    assert any(spot.insurance for spot in later_spots)
    assert any(spot.even_money for spot in later_spots)
