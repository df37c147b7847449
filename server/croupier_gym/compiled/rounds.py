"""One player's round, which stops wherever the agent must decide.

This file holds the order of a round and no rule, like the simulator's `one_round.py`.
"""

from croupier_gym.compiled.game import (
    DECLINE,
    DOUBLE,
    FIRST_BET,
    HIT,
    INSURE,
    SPLIT,
    STAND,
    SURRENDER,
    Menu,
)
from croupier_gym.compiled.shoes import Table, draw, draw_face_down, show, start_shoe
from croupier_gym.observations import BET, INSURANCE, NO_DECISION, PLAY
from croupier_server.analysis.jit import inlined, kernel
from croupier_server.analysis.simulation import house as codes
from croupier_server.analysis.simulation.house import NO_CARD, House, int64
from croupier_server.domain.blackjack.holding import BUST
from croupier_server.domain.blackjack.outcomes import INSURANCE_PAYS, Waits
from croupier_server.domain.blackjack.totals import ACE

_ONLY_STAND = 1 << STAND
_WAITS_FOR_NATURAL, _WAITS_FOR_TOTAL = int(Waits.NATURAL), int(Waits.TOTAL)


@inlined
def offers(menu: Menu, table: Table) -> int:
    """A bit for each legal action other than a bet."""
    if table.decision == PLAY:
        return int(menu.offers[table.hand, table.up])
    if table.decision == INSURANCE:
        return 1 << INSURE | 1 << DECLINE
    return _ONLY_STAND if table.decision == NO_DECISION else 0


@inlined
def _dealer_result(house: House, menu: Menu, table: Table, waits: int) -> int:
    """Turn the hole card, and play as much of the dealer's hand as settlement needs."""
    second, natural_card = int64(table.hole), house.natural_card[table.up]
    if second != NO_CARD:
        show(house, table, second)
        table.hole = NO_CARD
    elif waits == _WAITS_FOR_TOTAL or (waits and natural_card != NO_CARD):
        second = draw(house, menu, table)
    if second == natural_card and natural_card != NO_CARD:
        return codes.DEALER_NATURAL
    if waits != _WAITS_FOR_TOTAL:
        return BUST  # any total would give the same results
    dealer = house.dealer_with_card[house.dealer_with_card[0, table.up], second]
    # Only a dealer who chases looks at the player's hand, and such a table has only one hand.
    while house.dealer_draws[table.endings[0], dealer]:
        dealer = house.dealer_with_card[dealer, draw(house, menu, table)]
    return int(dealer % codes.SOFT)


@kernel
def _settle(house: House, menu: Menu, table: Table) -> None:
    if table.insured and house.even_money[table.hand]:
        table.endings[0], table.insured = house.even_money[table.hand], False
    waits = _WAITS_FOR_NATURAL if table.insured else 0
    for index in range(table.hands):
        waits = max(waits, house.waits[table.endings[index]])
    result, won = _dealer_result(house, menu, table, waits), 0.0
    for index in range(table.hands):
        net = house.nets[table.endings[index], result]
        won += menu.natural_payout if net == codes.NATURAL else net / codes.BET
    if table.insured:
        won += (INSURANCE_PAYS if result == codes.DEALER_NATURAL else -1) / 2
    table.won = won * table.bet if table.bet else 0.0  # never -0.0
    table.decision = NO_DECISION
    if table.dealt >= house.cut_card:
        table.stacked = 0
        start_shoe(house, menu, table)


@inlined
def _finish_hand(house: House, table: Table, last_action: int) -> None:
    ending = house.endings[table.hand, last_action, int(table.finished == 0)]
    table.endings[table.finished] = ending
    table.finished += 1


@kernel
def _play_on(house: House, menu: Menu, table: Table, needs_card: int) -> None:
    """Go on to the next hand that has a choice, or else to the end of the round.

    `needs_card` says that the next hand comes from a split, and so has only one card.
    """
    while table.finished < table.hands:
        if needs_card:
            table.hand = house.two_cards[table.hands, table.first_card, draw(house, menu, table)]
        if menu.offers[table.hand, table.up] != _ONLY_STAND:
            table.decision = PLAY
            return
        _finish_hand(house, table, codes.STAND)
        needs_card = 1
    _settle(house, menu, table)


@kernel
def _peek_and_play_on(house: House, menu: Menu, table: Table) -> None:
    if house.peeks[table.up] and table.hole == house.natural_card[table.up]:
        _finish_hand(house, table, codes.STAND)
    _play_on(house, menu, table, int64(False))


@kernel
def _deal(house: House, menu: Menu, table: Table) -> None:
    table.round_start, table.hands, table.finished, table.insured = table.dealt, 1, 0, False
    table.first_card = draw(house, menu, table)
    if house.has_hole_card:
        table.hole = draw_face_down(house, menu, table)
    table.hand = house.two_cards[1, table.first_card, draw(house, menu, table)]
    table.up = draw(house, menu, table)
    # A bet of 0 has nothing to insure, but a table still offers it even money.
    if menu.has_insurance and table.up == ACE and (table.bet or house.even_money[table.hand]):
        table.decision = INSURANCE
    else:
        _peek_and_play_on(house, menu, table)


@kernel
def act(house: House, menu: Menu, table: Table, action: int) -> None:
    """Take the action. A masked one stands, declines insurance or makes the smallest bet."""
    if table.decision == BET:
        table.bet = menu.bets[action - FIRST_BET] if action >= FIRST_BET else menu.smallest_bet
        _deal(house, menu, table)
    elif table.decision == INSURANCE:
        table.insured = action == INSURE
        _peek_and_play_on(house, menu, table)
    elif table.decision == PLAY:
        if action >= FIRST_BET or not menu.offers[table.hand, table.up] >> action & 1:
            action = STAND
        if action in (HIT, DOUBLE):
            table.hand = house.with_card[table.hand, draw(house, menu, table)]
        if action == SPLIT:
            table.hands += 1
        elif action == DOUBLE:
            _finish_hand(house, table, codes.DOUBLE)
        elif action != HIT:
            _finish_hand(house, table, codes.SURRENDER if action == SURRENDER else codes.STAND)
        _play_on(house, menu, table, int64(action != HIT))


@kernel
def open_round(house: House, menu: Menu, table: Table) -> None:
    """Ask for a bet, or deal if there is no choice of bets."""
    table.ended, table.hole = False, NO_CARD
    if menu.bet_choices:
        table.decision, table.bet = BET, 0.0
    else:
        table.bet = 1.0
        _deal(house, menu, table)
