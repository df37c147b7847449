"""A table's view as a message."""

from croupier import v1
from croupier_server.domain.blackjack.table import Outcome, Phase, SeatHand, Table
from croupier_server.domain.blackjack.totals import score
from croupier_server.domain.blackjack.view import SeatView, ShoeView, view
from croupier_server.rpc.convert.cards import card_messages
from croupier_server.rpc.convert.rules import ACTIONS, rules_message
from croupier_server.rpc.convert.scalars import EnumMap, duration, timestamp
from croupier_server.store.things import Stored

OUTCOMES = EnumMap(Outcome, v1.Outcome)
_PHASES = EnumMap(Phase, v1.Phase)


def table_message(stored: Stored[Table]) -> v1.Table:
    seen = view(stored.value)
    total, soft = score(seen.dealer_cards)
    return v1.Table(
        id=stored.id,
        key=stored.key,
        rules=rules_message(seen.rules),
        phase=_PHASES.numbers[seen.phase],
        round=seen.round,
        seats=[_seat(seat) for seat in seen.seats],
        dealer=v1.DealerHand(
            cards=card_messages(seen.dealer_cards),
            hole_card_down=seen.hole_card_down,
            total=total,
            soft=soft,
        ),
        shoe=_shoe(seen.shoe) if seen.shoe else None,
        next_shoe=_shoe(seen.next_shoe),
        deadline=timestamp(seen.deadline),
        last_event=seen.last_event,
        bet_timeout=duration(seen.timers.bet),
        turn_timeout=duration(seen.timers.turn),
        create_time=timestamp(stored.created // 1000),
    )


def _seat(seen: SeatView) -> v1.Seat:
    seat = seen.seat
    return v1.Seat(
        number=seat.number,
        player_id=seat.player_id,
        name=seat.name,
        chips=seat.chips,
        bet=seat.bet,
        hands=[_hand(hand) for hand in seat.hands],
        legal_actions=[ACTIONS.numbers[action] for action in seat.offered],
        hand_index=seat.hand_index if seat.offered else 0,
        turn_token=seen.turn_token,
        insurance=seat.insurance,
        insurance_payout=seat.insurance_payout,
        sitting_out=seen.sitting_out,
        leaving=seat.leaving,
    )


def _hand(hand: SeatHand) -> v1.SeatHand:
    total, soft = score(hand.cards)
    return v1.SeatHand(
        cards=card_messages(hand.cards),
        total=total,
        soft=soft,
        stake=hand.stake,
        doubled=hand.doubled,
        outcome=OUTCOMES.numbers[hand.outcome] if hand.outcome else v1.OUTCOME_UNSPECIFIED,
        payout=hand.payout,
    )


def _shoe(shoe: ShoeView) -> v1.Shoe:
    return v1.Shoe(
        number=shoe.number,
        commitment=shoe.commitment,
        remaining=shoe.remaining,
        seeds=[given.seed for given in shoe.seeds],
        no_player_seeds=not shoe.seeds,
        stacked=shoe.stacked,
        caller_seeded=shoe.caller_seeded,
    )
