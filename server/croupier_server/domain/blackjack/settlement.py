"""Paying or taking stakes: side bets after the deal, and the rest when the dealer has played."""

from collections.abc import Sequence

from croupier_server.domain.blackjack import dealing, events
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.outcomes import (
    INSURANCE_PAYS,
    Finished,
    Waits,
    chips_won,
    natural_card,
    outcome,
    waits_for,
)
from croupier_server.domain.blackjack.side_bets import best_result
from croupier_server.domain.blackjack.stakes import SideStake
from croupier_server.domain.blackjack.table import Outcome, Phase, Seat, SettledSideBet, Spot, Table
from croupier_server.domain.blackjack.totals import score_hand


def dealer_has_natural(table: Table) -> bool:
    cards = table.dealer_cards
    return table.rules.naturals and len(cards) == 2 and score_hand(cards).total == 21


def settle_side_bets(move: Move, seat: Seat, spot_index: int, stakes: Sequence[SideStake]) -> None:
    table, spot = move.table, seat.spots[spot_index]
    first, second = spot.hands[0].cards
    amounts = {side.name: side.amount for side in stakes}
    for paytable in table.rules.side_bets:
        if stake := amounts.get(paytable.name):
            result = best_result(paytable.name, first, second, table.up_card)
            payout = stake + stake * paytable.net(result)
            spot.side_bets += (SettledSideBet(paytable.name, stake, result, payout),)
            seat.chips += payout
            move.record(
                events.SideBetSettled(
                    seat.player_id, spot_index, paytable.name, result, stake, payout, seat.chips
                )
            )


def finish_round(move: Move) -> None:
    table, rules = move.table, move.table.rules
    spots = [(spot, _finished_hands(table, spot)) for seat in table.seats for spot in seat.spots]
    dealing.show_hole_card(move)
    _play_dealer(move, [played for _, hands in spots for played in hands])
    total, natural = score_hand(table.dealer_cards).total, dealer_has_natural(table)
    for spot, hands in spots:
        for hand, played in zip(spot.hands, hands, strict=True):
            hand.outcome = outcome(rules, played, total, natural)
            won = chips_won(rules, played, total, natural, spot.bet, hand.stake)
            hand.payout = hand.stake + won
        spot.insurance_payout = (1 + INSURANCE_PAYS) * spot.insurance if natural else 0
    _end_round(move, voided=False)


def void_round(move: Move) -> None:
    dealing.show_hole_card(move)
    for seat in move.table.seats:
        for spot in seat.spots:
            spot.insurance_payout = spot.insurance
            for hand in spot.hands:
                hand.outcome, hand.payout = Outcome.VOID, hand.stake
    _end_round(move, voided=True)


def unseat(move: Move, seat: Seat) -> None:
    move.table.seats.remove(seat)
    move.record(events.PlayerLeft(seat.player_id, seat.chips))


def _finished_hands(table: Table, spot: Spot) -> list[Finished]:
    return [
        Finished(
            table.holding(spot, hand),
            hand.doubled,
            hand.outcome is Outcome.SURRENDER,
            at == 0,
            spot.even_money,
        )
        for at, hand in enumerate(spot.hands)
    ]


def _play_dealer(move: Move, hands: list[Finished]) -> None:
    """The dealer draws only while some result depends on it."""
    table, rules = move.table, move.table.rules
    waits = max(waits_for(rules, played) for played in hands)
    if len(table.dealer_cards) == 1:
        asked = waits is Waits.NATURAL or any(
            spot.insurance for seat in table.seats for spot in seat.spots
        )
        if waits is Waits.TOTAL or (asked and natural_card(rules, table.up)):
            dealing.deal_to_dealer(move)
    while waits is Waits.TOTAL:
        total, soft = score_hand(table.dealer_cards)
        # Only a dealer who chases looks at the player's total, and then there is just one hand.
        if not rules.dealer_draws(total, soft=soft, player_total=hands[0].hand.total):
            break
        dealing.deal_to_dealer(move)


def _pay(move: Move, seat: Seat) -> None:
    """Add to the seat's balance the payouts that its spots and hands now show."""
    player_id, hand_index = seat.player_id, 0
    for spot_index, spot in enumerate(seat.spots):
        if spot.insurance:
            seat.chips += spot.insurance_payout
            paid = spot.insurance, spot.insurance_payout, seat.chips
            move.record(events.InsuranceSettled(player_id, *paid, spot_index))
        for hand in spot.hands:
            assert hand.outcome
            seat.chips += hand.payout
            paid = hand.stake, hand.payout, seat.chips
            move.record(events.HandSettled(player_id, hand_index, hand.outcome, *paid, spot_index))
            hand_index += 1


def _end_round(move: Move, *, voided: bool) -> None:
    table = move.table
    for seat in table.seats:
        _pay(move, seat)
    table.phase, table.deadline = Phase.BETTING, None
    token = move.new_token()
    move.record(events.RoundEnded(table.round, voided, token))
    for seat in table.seats.copy():
        if seat.leaving:
            unseat(move, seat)
        elif seat.spots:
            seat.turn_token = token
    dealing.reveal_spent_shoes(move)
