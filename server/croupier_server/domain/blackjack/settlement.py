"""The end of a round: the dealer plays, and every stake is paid or taken."""

from croupier_server.domain.blackjack import dealing, events
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.rules import Rules
from croupier_server.domain.blackjack.table import Outcome, Phase, Seat, SeatHand, Table
from croupier_server.domain.blackjack.totals import ACE, POINTS, TEN, score


def is_natural(rules: Rules, cards: list[str]) -> bool:
    return rules.naturals and len(cards) == 2 and score(cards).total == 21


def finish_round(move: Move) -> None:
    table = move.table
    dealing.show_hole_card(move)
    _play_dealer(move)
    dealer_natural = is_natural(table.rules, table.dealer_cards)
    dealer_total = score(table.dealer_cards).total
    for seat in table.seats:
        _settle_insurance(move, seat, 3 * seat.insurance if dealer_natural else 0)
        for index, hand in enumerate(seat.hands):
            outcome = _outcome(table.rules, seat, hand, dealer_total, dealer_natural)
            _settle_hand(move, seat, index, outcome)
    _end_round(move, voided=False)


def void_round(move: Move) -> None:
    dealing.show_hole_card(move)
    for seat in move.table.seats:
        _settle_insurance(move, seat, seat.insurance)
        for index in range(len(seat.hands)):
            _settle_hand(move, seat, index, Outcome.VOID)
    _end_round(move, voided=True)


def unseat(move: Move, seat: Seat) -> None:
    move.table.seats.remove(seat)
    move.record(events.PlayerLeft(seat.player_id, seat.chips))


def _play_dealer(move: Move) -> None:
    """The dealer draws only while some result depends on it."""
    table, rules = move.table, move.table.rules
    standing = [
        (seat, hand, total)
        for seat in table.seats
        for hand in seat.hands
        if hand.outcome is None and (total := score(hand.cards).total) <= 21
    ]
    to_beat = [total for seat, hand, total in standing if not _sure_win(rules, seat, hand, total)]
    if len(table.dealer_cards) == 1 and (to_beat or _natural_matters(table, bool(standing))):
        dealing.deal_to_dealer(move)
    while to_beat:
        total, soft = score(table.dealer_cards)
        if not rules.dealer_draws(total, soft=soft, player_total=to_beat[0]):
            break
        dealing.deal_to_dealer(move)


def _natural_matters(table: Table, hands_standing: bool) -> bool:
    possible = table.rules.naturals and POINTS[table.up_card[0]] in (ACE, TEN)
    return possible and (hands_standing or any(seat.insurance for seat in table.seats))


def _holds_natural(rules: Rules, seat: Seat, hand: SeatHand) -> bool:
    return len(seat.hands) == 1 and is_natural(rules, hand.cards)


def _sure_win(rules: Rules, seat: Seat, hand: SeatHand, total: int) -> bool:
    """Whether nothing but a dealer natural can stop this hand."""
    return total == 21 and (rules.twenty_one_wins or _holds_natural(rules, seat, hand))


def _outcome(
    rules: Rules, seat: Seat, hand: SeatHand, dealer_total: int, dealer_natural: bool
) -> Outcome:
    total = score(hand.cards).total
    if hand.outcome:
        return hand.outcome
    if total > 21:
        return Outcome.BUST
    if total == 21 and _holds_natural(rules, seat, hand):
        return Outcome.PUSH if dealer_natural else Outcome.NATURAL
    if dealer_natural:
        return Outcome.LOSE
    if dealer_total > 21 or total > dealer_total or _sure_win(rules, seat, hand, total):
        return Outcome.WIN
    return Outcome.PUSH if total == dealer_total else Outcome.LOSE


def _payout(rules: Rules, outcome: Outcome, stake: int) -> int:
    match outcome:
        case Outcome.LOSE | Outcome.BUST:
            return 0
        case Outcome.WIN:
            return 2 * stake
        case Outcome.PUSH | Outcome.VOID:
            return stake
        case Outcome.NATURAL:
            wins, staked = rules.blackjack_pays
            return stake + stake * wins // staked
        case Outcome.SURRENDER:
            return stake // 2


def _settle_hand(move: Move, seat: Seat, index: int, outcome: Outcome) -> None:
    hand = seat.hands[index]
    hand.outcome, hand.payout = outcome, _payout(move.table.rules, outcome, hand.stake)
    seat.chips += hand.payout
    move.record(
        events.HandSettled(seat.player_id, index, outcome, hand.stake, hand.payout, seat.chips)
    )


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
