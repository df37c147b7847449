"""What a hand may do. The table, its refusals and the analysis engines all ask this module."""

from croupier_server.domain.blackjack.holding import Holding, is_charlie
from croupier_server.domain.blackjack.rules import Action, Rules, Surrender
from croupier_server.domain.blackjack.totals import ACE


def allowed(rules: Rules, hand: Holding, up: int) -> tuple[Action, ...]:
    """The actions open to a hand of two or more cards. One that can only stand is finished."""
    if hand.total >= 21 or is_charlie(rules, hand):
        return (Action.STAND,)
    return tuple([action for action, why in obstacles(rules, hand, up).items() if not why])


def obstacles(rules: Rules, hand: Holding, up: int) -> dict[Action, str | None]:
    """For each way to play an unfinished hand, why it is not allowed, or None if it is."""
    return {
        Action.HIT: _hit_obstacle(rules, hand),
        Action.STAND: None,
        Action.DOUBLE: _double_obstacle(rules, hand),
        Action.SPLIT: _split_obstacle(rules, hand),
        Action.SURRENDER: _surrender_obstacle(rules, hand, up),
    }


def _hit_obstacle(rules: Rules, hand: Holding) -> str | None:
    if hand.split_ace and not rules.hit_split_aces:
        return "a split ace takes no more cards"
    return None


def _double_obstacle(rules: Rules, hand: Holding) -> str | None:
    if hand.cards > 2 and not rules.double_after_hit:
        return "only a two-card hand may double"
    if hand.split_ace:
        return "a split ace never doubles"
    if not rules.may_double(hand.total, soft=hand.soft):
        return f"double_on is {rules.double_on}"
    if hand.hands > 1 and not rules.double_after_split:
        return "double_after_split is off"
    return None


def _split_obstacle(rules: Rules, hand: Holding) -> str | None:
    if not hand.pair:
        return "only two cards of equal value may split"
    if hand.hands >= rules.max_hands:
        return f"max_hands is {rules.max_hands}"
    if hand.split_ace and not rules.resplit_aces:
        return "resplit_aces is off"
    return None


def _surrender_obstacle(rules: Rules, hand: Holding, up: int) -> str | None:
    if rules.surrender is Surrender.NONE:
        return "this table has no surrender"
    if hand.cards > 2 or hand.hands > 1:
        return "surrender is only the first move of an unsplit hand"
    if up == ACE and rules.surrender is Surrender.EARLY_NOT_ACE:
        return "this table has no surrender under an ace"
    return None
