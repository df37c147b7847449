"""A table's view as a message.

Every move builds one, so it is filled in place: handing protobuf a finished part makes it
serialize and parse that part again, which doubled the cost.
"""

from croupier import v1
from croupier_server.domain.blackjack.table import Outcome, Phase, SeatHand, Table
from croupier_server.domain.blackjack.totals import score
from croupier_server.domain.blackjack.view import SeatView, ShoeView, view
from croupier_server.rpc.convert.cards import CARDS
from croupier_server.rpc.convert.rules import ACTIONS, rules_message
from croupier_server.rpc.convert.scalars import EnumMap, set_milliseconds
from croupier_server.store.kinds.kind import Stored

OUTCOMES = EnumMap(Outcome, v1.Outcome)
_PHASES = EnumMap(Phase, v1.Phase)

# Merging one of these into a SeatHand or DealerHand appends a card, as their field numbers match.
_CARD_FIELDS = {code: v1.SeatHand(cards=[card]).SerializeToString() for code, card in CARDS.items()}


def table_message(stored: Stored[Table]) -> v1.Table:
    message = v1.Table()
    fill_table(message, stored)
    return message


def fill_table(message: v1.Table, stored: Stored[Table]) -> None:
    seen = view(stored.value)
    message.id, message.key = stored.id, stored.key
    message.phase, message.round = _PHASES.numbers[seen.phase], seen.round
    message.last_event = seen.last_event
    message.rules.CopyFrom(rules_message(seen.rules))
    for seat in seen.seats:
        _fill_seat(message.seats.add(), seat)
    dealer = message.dealer
    dealer.hole_card_down = seen.hole_card_down
    _fill_cards(dealer, seen.dealer_cards)
    if seen.shoe:
        _fill_shoe(message.shoe, seen.shoe)
    _fill_shoe(message.next_shoe, seen.next_shoe)
    set_milliseconds(message.create_time, stored.created // 1000)
    if seen.deadline is not None:
        set_milliseconds(message.deadline, seen.deadline)
    if seen.sit_out_after_missed_bets:
        message.sit_out_after_missed_bets = seen.sit_out_after_missed_bets
    if seen.timers.bet is not None:
        set_milliseconds(message.bet_timeout, seen.timers.bet)
    if seen.timers.turn is not None:
        set_milliseconds(message.turn_timeout, seen.timers.turn)


def _fill_seat(message: v1.Seat, seen: SeatView) -> None:
    seat = seen.seat
    message.number, message.player_id, message.name = seat.number, seat.player_id, seat.name
    message.chips, message.turn_token = seat.chips, seen.turn_token
    message.sitting_out, message.leaving = seen.sitting_out, seat.leaving
    if seat.bet is not None:
        message.bet = seat.bet
    if seat.insurance:
        message.insurance, message.insurance_payout = seat.insurance, seat.insurance_payout
    if seat.offered:
        message.legal_actions.extend([ACTIONS.numbers[action] for action in seat.offered])
        message.hand_index = seat.hand_index
    for hand in seat.hands:
        _fill_hand(message.hands.add(), hand)


def _fill_hand(message: v1.SeatHand, hand: SeatHand) -> None:
    _fill_cards(message, hand.cards)
    message.stake, message.doubled = hand.stake, hand.doubled
    if hand.outcome:
        message.outcome, message.payout = OUTCOMES.numbers[hand.outcome], hand.payout


def _fill_cards(message: v1.SeatHand | v1.DealerHand, cards: list[str]) -> None:
    message.MergeFromString(b"".join([_CARD_FIELDS[code] for code in cards]))
    message.total, message.soft = score(cards)


def _fill_shoe(message: v1.Shoe, shoe: ShoeView) -> None:
    message.number, message.commitment = shoe.number, shoe.commitment
    message.remaining = shoe.remaining
    message.stacked, message.caller_seeded = shoe.stacked, shoe.caller_seeded
    if shoe.seeds:
        message.seeds.extend([given.seed for given in shoe.seeds])
    else:
        message.no_player_seeds = True
