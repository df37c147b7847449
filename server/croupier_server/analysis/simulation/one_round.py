"""One round under any rules, card by card: what the state machine leaves to plain code.

A round only reads the shoe, so it can be played again once more of the shoe is known. A hand is
its points, with aces as 1, and whether it holds an ace.
"""

from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation.house import (
    ACTION_BITS,
    BET,
    DOUBLE,
    HIT,
    NATURAL,
    PAIR,
    PUSH,
    SOFT,
    SPLIT,
    STAND,
    SURRENDER,
    ZERO_COUNT,
    House,
    count_column,
)
from croupier_server.analysis.simulation.shoes import Rack, card_at
from croupier_server.domain.blackjack.totals import ACE, TEN

# Hands that wait for the dealer are packed into one integer, a byte each: total × 2 + doubled.
_HAND_BITS = 8
_BEATS_ANY = 22


@inlined
def running_count(house: House, rack: Rack, lane: int, start: int, stop: int, running: int) -> int:
    """The count after a round's cards up to `stop`, given the count before the round."""
    if stop > house.shoe_size:
        running = house.initial_count
    for position in range(start, stop):
        running += house.tags[card_at(rack, lane, position)]
    return running


@kernel
def _count_in_play(
    house: House, rack: Rack, lane: int, start: int, stop: int, running: int, hole: int
) -> int:
    """The count column from what the player has seen, which leaves out the hole card."""
    if not house.has_index_plays:
        return ZERO_COUNT
    seen = running_count(house, rack, lane, start, stop, running) - house.tags[hole]
    gone = stop - start if stop > house.shoe_size else stop
    return count_column(house, seen, house.shoe_size - gone + (hole != 0))


@inlined
def _opening_cards(rack: Rack, lane: int, start: int, dealt: int) -> tuple[int, int, int]:
    """The player's two cards and the up card."""
    first = card_at(rack, lane, start)
    return first, card_at(rack, lane, dealt - 2), card_at(rack, lane, dealt - 1)


@inlined
def _total(points: int, has_ace: bool) -> int:
    return points + 10 if has_ace and points <= 11 else points


@inlined
def _first_legal(play: int, legal: int) -> int:
    while play and not play & legal:
        play >>= ACTION_BITS
    return play & legal


@inlined
def _two_card_actions(house: House, first: int, second: int, line: int, hands: int) -> int:
    split_ace = hands > 1 and first == ACE
    legal = STAND
    if house.hit_split_aces or not split_ace:
        legal |= HIT
    if house.may_double[line] and not split_ace and (hands == 1 or house.double_after_split):
        legal |= DOUBLE
    if first == second and hands < house.max_hands and (house.resplit_aces or not split_ace):
        legal |= SPLIT
    if hands == 1 and house.surrender:
        legal |= SURRENDER
    return legal


@inlined
def _dealer_draws(house: House, points: int, has_ace: bool, player_total: int) -> bool:
    total = _total(points, has_ace)
    if house.chases:
        return total < player_total
    return total < 17 or (total == 17 and total > points and bool(house.hits_soft_17))


@inlined
def _showdown(waiting: int, dealer_total: int) -> int:
    """What the waiting hands win from a dealer with this total, or with 0 if bust."""
    net = 0
    while waiting:
        total, doubled = (waiting & 0xFF) >> 1, waiting & 1
        net += ((total > dealer_total) - (total < dealer_total)) * (BET << doubled)
        waiting >>= _HAND_BITS
    return net


@kernel
def _play_hands(
    house: House, rack: Rack, lane: int, start: int, running: int, hole: int
) -> tuple[int, int, int, int]:
    """Play the seat's hands, each to its end before the next gets its second card.

    Returns the position reached, the stakes already lost, the stakes on 21s that only a dealer
    natural can beat, and the hands that wait for the dealer.
    """
    position = start + 3 + (hole != 0)
    first, second, up = _opening_cards(rack, lane, start, position)
    hands, finished, lost, won, waiting = 1, 0, 0, 0, 0
    while finished < hands:
        if hands > 1:
            second = card_at(rack, lane, position)
            position += 1
        points, has_ace = first + second, first == ACE or second == ACE
        total, two_cards, action = _total(points, has_ace), True, HIT
        while action == HIT and total < 21:
            line = total + SOFT if total > points else total
            legal = HIT | STAND
            count = _count_in_play(house, rack, lane, start, position, running, hole)
            action = 0
            if two_cards:
                legal = _two_card_actions(house, first, second, line, hands)
                if first == second:
                    action = _first_legal(house.plays[count, PAIR + first, up], legal)
            action = action or _first_legal(house.plays[count, line, up], legal) or STAND
            if action & (HIT | DOUBLE):
                card = card_at(rack, lane, position)
                position += 1
                points, has_ace = points + card, has_ace or card == ACE
                total, two_cards = _total(points, has_ace), False

        if action == SPLIT:
            hands += 1
            continue
        finished += 1
        doubled = int(action == DOUBLE)
        if action == SURRENDER:
            lost += BET // 2
        elif total > 21:
            lost += BET << doubled
        elif total == 21 and house.twenty_one_wins:
            won += BET << doubled
        else:
            waiting = waiting << _HAND_BITS | total << 1 | doubled
    return position, lost, won, waiting


@kernel
def play_round(house: House, rack: Rack, lane: int, start: int, running: int) -> tuple[int, int]:
    """The outcome of the round dealt from `start`, and the position after its last card."""
    hole = card_at(rack, lane, start + 1) if house.has_hole_card else 0
    position = start + 3 + (hole != 0)
    first, second, up = _opening_cards(rack, lane, start, position)
    natural = house.naturals and min(first, second) == ACE and max(first, second) == TEN
    insured = (
        up == ACE
        and house.insures[_count_in_play(house, rack, lane, start, position, running, hole)]
    )
    # The second card that would give the dealer a natural, if any would.
    fatal = ACE + TEN - up if house.naturals and up in (ACE, TEN) else -1

    lost, won, waiting = 0, 0, 0
    if house.peeks and hole == fatal:
        lost = BET
    elif not natural:
        position, lost, won, waiting = _play_hands(house, rack, lane, start, running, hole)

    if not hole and (waiting or (fatal > 0 and (natural or won or insured))):
        hole = card_at(rack, lane, position)
        position += 1
    if hole == fatal:
        stakes = 0 if natural else _showdown(waiting, _BEATS_ANY) - won - lost
        return PUSH + stakes + insured * BET, position

    points, has_ace = up + hole, up == ACE or hole == ACE
    # A dealer who chases faces one hand, so `waiting >> 1` is its total.
    while waiting and _dealer_draws(house, points, has_ace, waiting >> 1):
        card = card_at(rack, lane, position)
        position += 1
        points, has_ace = points + card, has_ace or card == ACE
    total = _total(points, has_ace)
    stakes = NATURAL if natural else _showdown(waiting, total if total <= 21 else 0) + won - lost
    return PUSH + stakes - insured * (BET // 2), position
