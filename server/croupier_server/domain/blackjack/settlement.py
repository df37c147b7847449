"""The end of a round: the dealer plays, and every stake is paid or taken."""

import math

from croupier_server.domain.blackjack import dealing, events
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.outcomes import (
    INSURANCE_PAYS,
    Finished,
    Waits,
    natural_card,
    net,
    outcome,
    waits_for,
)
from croupier_server.domain.blackjack.table import Outcome, Phase, Seat, Table
from croupier_server.domain.blackjack.totals import score


def dealer_has_natural(table: Table) -> bool:
    cards = table.dealer_cards
    return table.rules.naturals and len(cards) == 2 and score(cards).total == 21


def finish_round(move: Move) -> None:
    table, rules = move.table, move.table.rules
    hands_by_seat = [_finished_hands(table, seat) for seat in table.seats]
    dealing.show_hole_card(move)
    _play_dealer(move, [played for hands in hands_by_seat for played in hands])
    total, natural = score(table.dealer_cards).total, dealer_has_natural(table)
    for seat, hands in zip(table.seats, hands_by_seat, strict=True):
        _settle_insurance(move, seat, (1 + INSURANCE_PAYS) * seat.insurance if natural else 0)
        for index, played in enumerate(hands):
            stake = seat.hands[index].stake
            won = math.floor(stake // played.bets * net(rules, played, total, natural))
            _settle_hand(move, seat, index, outcome(rules, played, total, natural), stake + won)
    _end_round(move, voided=False)


def void_round(move: Move) -> None:
    dealing.show_hole_card(move)
    for seat in move.table.seats:
        _settle_insurance(move, seat, seat.insurance)
        for index, hand in enumerate(seat.hands):
            _settle_hand(move, seat, index, Outcome.VOID, hand.stake)
    _end_round(move, voided=True)


def unseat(move: Move, seat: Seat) -> None:
    move.table.seats.remove(seat)
    move.record(events.PlayerLeft(seat.player_id, seat.chips))


def _finished_hands(table: Table, seat: Seat) -> list[Finished]:
    return [
        Finished(
            table.holding(seat, hand), hand.doubled, hand.outcome is Outcome.SURRENDER, at == 0
        )
        for at, hand in enumerate(seat.hands)
    ]


def _play_dealer(move: Move, hands: list[Finished]) -> None:
    """The dealer draws only while some result depends on it."""
    table, rules = move.table, move.table.rules
    waits = max(waits_for(rules, played) for played in hands)
    if len(table.dealer_cards) == 1:
        asked = waits is Waits.NATURAL or any(seat.insurance for seat in table.seats)
        if waits is Waits.TOTAL or (asked and natural_card(rules, table.up)):
            dealing.deal_to_dealer(move)
    while waits is Waits.TOTAL:
        total, soft = score(table.dealer_cards)
        # Only a dealer who chases looks at the player's total, and then there is just one hand.
        if not rules.dealer_draws(total, soft=soft, player_total=hands[0].hand.total):
            break
        dealing.deal_to_dealer(move)


def _settle_hand(move: Move, seat: Seat, index: int, result: Outcome, payout: int) -> None:
    hand = seat.hands[index]
    hand.outcome, hand.payout = result, payout
    seat.chips += payout
    move.record(events.HandSettled(seat.player_id, index, result, hand.stake, payout, seat.chips))


def _settle_insurance(move: Move, seat: Seat, payout: int) -> None:
    if seat.insurance:
        seat.insurance_payout = payout
        seat.chips += payout
        move.record(events.InsuranceSettled(seat.player_id, seat.insurance, payout, seat.chips))


def _end_round(move: Move, *, voided: bool) -> None:
    table = move.table
    table.phase, table.deadline = Phase.BETTING, None
    token = move.new_token()
    move.record(events.RoundEnded(table.round, voided, token))
    for seat in table.seats.copy():
        if seat.leaving:
            unseat(move, seat)
        elif seat.hands:
            seat.turn_token = token
    dealing.reveal_spent_shoes(move)
