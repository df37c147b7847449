"""One round, card by card, for any number of seats: the plain way to play.

This file holds the order of a round and no rule. It plays every round of a shared table, and those
of a lone player that the machine leaves to it.

A round only reads the shoe, from the position `start`, so it can be played again once more of the
shoe has been shuffled. `running` is always the count before the round.
"""

from typing import Any

from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import (
    BET,
    BY_COUNT,
    DEALER_NATURAL,
    DOUBLE,
    HIT,
    NO_CARD,
    OTHERS,
    PLAYER,
    PUSH,
    SOFT,
    SPLIT,
    STAND,
    House,
    count_column,
    int64,
)
from croupier_server.analysis.simulation.shoes import Rack, card_at
from croupier_server.domain.blackjack.holding import BUST
from croupier_server.domain.blackjack.outcomes import INSURANCE_PAYS, Waits
from croupier_server.domain.blackjack.totals import ACE

_WAITS_FOR_NATURAL, _WAITS_FOR_TOTAL = int(Waits.NATURAL), int(Waits.TOTAL)


@inlined
def running_count(house: House, rack: Rack, lane: int, start: int, stop: int, running: int) -> int:
    """The count once the round's cards up to `stop` are seen."""
    if stop > house.shoe_size:  # a new shoe came in, and its count starts with these cards
        running = house.initial_count
    for position in range(start, stop):
        running += house.tags[card_at(rack, lane, position)]
    return running


@kernel
def _column_in_play(
    house: House, rack: Rack, lane: int, start: int, stop: int, running: int, hole: int
) -> Any:
    """The column for the cards that the player has seen so far, which leaves out the hole card."""
    seen = running_count(house, rack, lane, start, stop, running) - house.tags[hole]
    gone = stop - start if stop > house.shoe_size else stop
    return count_column(house, seen, max(house.shoe_size - gone, 0) + (hole != NO_CARD))


@inlined
def _dealer_result(
    house: House, rack: Rack, lane: int, position: int, up: int, hole: int, waits: int
) -> tuple[int, int]:
    """Play as much of the dealer's hand as settlement needs. Return its result and the position."""
    natural_card = house.natural_card[up]
    if hole == NO_CARD and (waits == _WAITS_FOR_TOTAL or (waits and natural_card != NO_CARD)):
        hole = card_at(rack, lane, position)
        position += 1
    if hole == natural_card and natural_card != NO_CARD:
        return DEALER_NATURAL, position
    if waits != _WAITS_FOR_TOTAL:
        return BUST, position  # any total would give the same results
    dealer = house.dealer_with_card[house.dealer_with_card[0, up], hole]
    # Only a dealer who chases looks at the player's hand, and such a table has only one hand.
    while house.dealer_draws[rack.endings[0], dealer]:
        dealer = house.dealer_with_card[dealer, card_at(rack, lane, position)]
        position += 1
    return dealer % SOFT, position


@kernel
def play_round(
    house: House, rack: Rack, lane: int, start: int, running: int, spots: int
) -> tuple[int, int]:
    """The round's outcome for the player, and the position after its last card."""
    # The deal: a card to each seat, any hole card, a second card to each seat, and the up card.
    seats = house.other_players + spots
    hole = card_at(rack, lane, start + seats) if house.has_hole_card else int64(NO_CARD)
    second_cards = start + seats + house.has_hole_card
    up = card_at(rack, lane, second_cards + seats)
    position = second_cards + seats + 1

    insured = False
    if up == ACE:
        column = _column_in_play(house, rack, lane, start, position, running, hole)
        insured = bool(house.insures[column])
    ended_by_peek = house.peeks[up] and hole == house.natural_card[up]
    insurance_stakes = spots if insured else 0
    waits = 0
    kept = 0  # how many of the player's hands are in `rack.endings`

    for seat in range(seats):
        who = OTHERS if seat < house.other_players else PLAYER
        first = card_at(rack, lane, start + seat)
        second = card_at(rack, lane, second_cards + seat)
        hands, finished = 1, 0
        while finished < hands:
            if hands > 1:  # a split hand gets its second card when its turn comes
                second = card_at(rack, lane, position)
                position += 1
            hand = house.two_cards[hands, first, second]
            action = STAND if ended_by_peek else HIT
            while action == HIT:
                action = house.choices[who, up, hand]
                if action >= BY_COUNT:
                    column = _column_in_play(house, rack, lane, start, position, running, hole)
                    action = house.by_count[action - BY_COUNT, column]
                if action in (HIT, DOUBLE):
                    hand = house.with_card[hand, card_at(rack, lane, position)]
                    position += 1
            if action == SPLIT:
                hands += 1
                continue
            ending = house.endings[hand, action, int(finished == 0)]
            if insured and who == PLAYER and house.even_money[hand]:
                ending = house.even_money[hand]
                insurance_stakes -= 1
            waits = max(waits, house.waits[ending])
            finished += 1
            if who == PLAYER:
                rack.endings[kept] = ending
                kept += 1

    if insurance_stakes:
        waits = max(waits, _WAITS_FOR_NATURAL)
    result, position = _dealer_result(house, rack, lane, position, up, hole, waits)
    outcome = PUSH
    for index in range(kept):
        outcome += house.nets[rack.endings[index], result]
    outcome += insurance_stakes * (BET // 2) * (INSURANCE_PAYS if result == DEALER_NATURAL else -1)
    return outcome, position
