"""What a hand may do. Legal actions and refusals both come from `obstacles`."""

from croupier_server.domain.blackjack.rules import Action, Rules, Surrender
from croupier_server.domain.blackjack.table import Seat, SeatHand
from croupier_server.domain.blackjack.totals import POINTS, score

_SPLIT_ACE = "a split ace takes no more cards"
_NO_CHIPS = "the seat lacks the chips for a second stake"


def obstacles(rules: Rules, seat: Seat, hand: SeatHand) -> dict[Action, str | None]:
    """For each way to play a hand below 21, why it is not allowed, or None if it is."""
    split_ace = len(seat.hands) > 1 and hand.cards[0][0] == "A"
    return {
        Action.HIT: _SPLIT_ACE if split_ace and not rules.hit_split_aces else None,
        Action.STAND: None,
        Action.DOUBLE: _double_obstacle(rules, seat, hand, split_ace),
        Action.SPLIT: _split_obstacle(rules, seat, hand, split_ace),
        Action.SURRENDER: _surrender_obstacle(rules, seat, hand),
    }


def legal_actions(rules: Rules, seat: Seat, hand: SeatHand) -> tuple[Action, ...]:
    return tuple([action for action, why in obstacles(rules, seat, hand).items() if not why])


def _double_obstacle(rules: Rules, seat: Seat, hand: SeatHand, split_ace: bool) -> str | None:
    if len(hand.cards) != 2:
        return "only a two-card hand may double"
    if split_ace:
        return "a split ace never doubles"
    total, soft = score(hand.cards)
    if not rules.may_double(total, soft=soft):
        return f"double_on is {rules.double_on}"
    if len(seat.hands) > 1 and not rules.double_after_split:
        return "double_after_split is off"
    return _NO_CHIPS if seat.chips < hand.stake else None


def _split_obstacle(rules: Rules, seat: Seat, hand: SeatHand, split_ace: bool) -> str | None:
    cards = hand.cards
    if len(cards) != 2 or POINTS[cards[0][0]] != POINTS[cards[1][0]]:
        return "only two cards of equal value may split"
    if len(seat.hands) >= rules.max_hands:
        return f"max_hands is {rules.max_hands}"
    if split_ace and not rules.resplit_aces:
        return "resplit_aces is off"
    return _NO_CHIPS if seat.chips < hand.stake else None


def _surrender_obstacle(rules: Rules, seat: Seat, hand: SeatHand) -> str | None:
    if rules.surrender is Surrender.NONE:
        return "this table has no surrender"
    if len(hand.cards) != 2 or len(seat.hands) > 1:
        return "surrender is only the first move of an unsplit hand"
    return None
