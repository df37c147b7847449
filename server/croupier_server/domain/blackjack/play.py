"""A round from the deal to the last player's decision."""

from collections.abc import Callable

from croupier_server.domain.blackjack import dealing, events, settlement
from croupier_server.domain.blackjack.choices import allowed, obstacles
from croupier_server.domain.blackjack.events import Cause
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.rules import Action, HoleCard
from croupier_server.domain.blackjack.table import Outcome, Phase, Seat, SeatHand, Table
from croupier_server.domain.blackjack.totals import ACE
from croupier_server.domain.errors import Reason, Refusal

_INSURANCE_CHOICES = (Action.INSURE, Action.DECLINE)
_SECOND_STAKES = (Action.DOUBLE, Action.SPLIT)


def deal(move: Move) -> None:
    """Start a round with the bets that are down."""
    check_between_rounds(move.table, "deal")
    if all(seat.bet is None for seat in move.table.seats):
        raise Refusal(Reason.NO_BETS, "No bet is down; place one before the deal.")
    _play_on(move, lambda: _deal(move))


def act(move: Move, player_id: str, action: Action, turn_token: str = "") -> None:
    seat = move.table.seat(player_id)
    check_token(seat, turn_token, pending=bool(seat.offered))
    if action not in seat.offered:
        raise _refusal(move.table, seat, action)
    _play_on(move, lambda: _take(move, seat, action, Cause.PLAYER))


def time_out(move: Move) -> None:
    """Do what the table's deadline calls for, if it has passed."""
    table = move.table
    if table.deadline is None or table.deadline > move.now:
        return
    if table.phase is Phase.BETTING:
        deal(move)
    else:
        pass_turns(move, table.seats, Cause.TIMEOUT)


def pass_turns(move: Move, seats: list[Seat], cause: Cause) -> None:
    """Decline or stand for those of these seats that the table is waiting on."""

    def decide() -> None:
        action = Action.DECLINE if move.table.phase is Phase.INSURANCE else Action.STAND
        for seat in seats:
            if seat.offered:
                _take(move, seat, action, cause)

    _play_on(move, decide)


def widen_choices(move: Move, seat: Seat) -> None:
    """Offer a double or a split that added chips can now pay for, under the same turn token."""
    if seat.offered and move.table.phase is Phase.PLAYING:
        actions = _legal_actions(move.table, seat, seat.hands[seat.hand_index])
        if actions != seat.offered:
            _offer(move, seat, actions, seat.turn_token)


def check_between_rounds(table: Table, verb: str) -> None:
    if table.phase is not Phase.BETTING:
        raise Refusal(Reason.ROUND_IN_PROGRESS, f"A round is being played; {verb} when it ends.")


def check_token(seat: Seat, turn_token: str, *, pending: bool) -> None:
    if turn_token and not (pending and turn_token == seat.turn_token):
        raise Refusal(
            Reason.STALE_TURN,
            "That decision has already been made; get the table for the seat's current turn token.",
        )


def _legal_actions(table: Table, seat: Seat, hand: SeatHand) -> tuple[Action, ...]:
    """The actions that the rules allow and the seat can pay for."""
    actions = allowed(table.rules, table.holding(seat, hand), table.up)
    if seat.chips < hand.stake:
        return tuple(action for action in actions if action not in _SECOND_STAKES)
    return actions


def _refusal(table: Table, seat: Seat, action: Action) -> Refusal:
    """Why the seat may not take an action that it was not offered."""
    if not seat.offered:
        return Refusal(
            Reason.NOT_YOUR_TURN,
            "No decision waits on this seat; bet if the round has ended, or wait for its turn.",
        )
    if table.phase is Phase.INSURANCE:
        why = "insurance must be answered first"
    elif action in _INSURANCE_CHOICES:
        why = "insurance is not on offer"
    else:
        hand = table.holding(seat, seat.hands[seat.hand_index])
        by_rule = obstacles(table.rules, hand, table.up)[action]
        why = by_rule or "the seat lacks the chips for a second stake"
    return Refusal(
        Reason.ILLEGAL_ACTION, f"Cannot {action}: {why}. Choose from {', '.join(seat.offered)}."
    )


def _play_on(move: Move, step: Callable[[], None]) -> None:
    """Take a step, then go on until a player must decide or the round is over."""
    try:
        step()
        if not any(seat.offered for seat in move.table.seats):
            _advance(move)
    except dealing.OutOfCards:
        settlement.void_round(move)


def _deal(move: Move) -> None:
    table = move.table
    if table.sit_out_after_missed_bets:
        _count_missed_bets(move)
    table.round += 1
    table.phase = Phase.INSURANCE
    table.dealer_cards = []
    for seat in table.seats:
        seat.hands = [] if seat.bet is None else [SeatHand(seat.bet)]
        seat.bet, seat.insurance, seat.insurance_payout = None, 0, 0
    move.record(events.RoundStarted(table.round))

    players = [seat for seat in table.seats if seat.hands]
    for seat in players:
        dealing.deal_to_seat(move, seat, 0)
    if table.rules.hole_card is not HoleCard.NONE:
        dealing.deal_hole_card(move)
    for seat in players:
        dealing.deal_to_seat(move, seat, 0)
    dealing.deal_to_dealer(move)

    if table.rules.insurance and table.up == ACE:
        move.start_timer(table.timers.turn)
        for seat in players:
            if 0 < _insurance_cost(seat) <= seat.chips:
                _offer(move, seat, _INSURANCE_CHOICES, move.new_token())


def _count_missed_bets(move: Move) -> None:
    table = move.table
    for seat in table.seats:
        missed = seat.bet is None and not table.sits_out(seat)
        seat.missed_bets = seat.missed_bets + 1 if missed else 0
        if seat.missed_bets >= table.sit_out_after_missed_bets:
            seat.sitting_out, seat.missed_bets = True, 0
            move.record(events.SittingOutChanged(seat.player_id, True, missed_bets=True))


def _advance(move: Move) -> None:
    table = move.table
    if table.phase is Phase.INSURANCE:
        table.phase = Phase.PLAYING
        if _peek_finds_natural(move):
            settlement.finish_round(move)
            return
    for seat in table.seats:
        for index, hand in enumerate(seat.hands):
            if not hand.finished and _start_turn(move, seat, index):
                return
    settlement.finish_round(move)


def _peek_finds_natural(move: Move) -> bool:
    table = move.table
    if not table.rules.peeks_under(table.up):
        return False
    natural = settlement.dealer_has_natural(table)
    move.record(events.DealerPeeked(natural))
    return natural


def _start_turn(move: Move, seat: Seat, index: int) -> bool:
    """Offer the hand its choices, or finish it if it has none."""
    hand = seat.hands[index]
    if len(hand.cards) == 1:
        dealing.deal_to_seat(move, seat, index)
    actions = _legal_actions(move.table, seat, hand)
    if len(actions) < 2:
        hand.finished = True
    elif seat.leaving:
        _take(move, seat, Action.STAND, Cause.LEAVING)
    else:
        move.start_timer(move.table.timers.turn)
        _offer(move, seat, actions, move.new_token())
    return not hand.finished


def _offer(move: Move, seat: Seat, actions: tuple[Action, ...], turn_token: str) -> None:
    seat.offered, seat.turn_token = actions, turn_token
    move.record(
        events.TurnStarted(
            seat.player_id, seat.hand_index, actions, turn_token, move.table.deadline
        )
    )


def _take(move: Move, seat: Seat, action: Action, cause: Cause) -> None:
    index = seat.hand_index
    hand = seat.hands[index]
    stake = 0
    match action:
        case Action.STAND:
            hand.finished = True
        case Action.DOUBLE:
            stake = hand.stake
            hand.stake, hand.doubled, hand.finished = 2 * stake, True, True
        case Action.SPLIT:
            stake = hand.stake
            seat.hands.insert(index + 1, SeatHand(stake, [hand.cards.pop()]))
        case Action.SURRENDER:
            hand.outcome, hand.finished = Outcome.SURRENDER, True
        case Action.INSURE:
            stake = seat.insurance = _insurance_cost(seat)
    seat.chips -= stake
    seat.offered = ()
    move.record(events.ActionTaken(seat.player_id, index, action, cause, stake, seat.chips))
    if action in (Action.HIT, Action.DOUBLE):
        dealing.deal_to_seat(move, seat, index)


def _insurance_cost(seat: Seat) -> int:
    return seat.hands[0].stake // 2
