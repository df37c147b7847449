"""The rules page as functions: what a hand may do, when the dealer draws, and what is owed."""

from typing import NamedTuple

from croupier import v1
from croupier.fairness._seat import Hand, Spot

Actions = set[v1.Action.ValueType]

_HARD_TOTALS_TO_DOUBLE = {
    v1.DOUBLE_ON_NINE_TO_ELEVEN: (9, 10, 11),
    v1.DOUBLE_ON_TEN_TO_ELEVEN: (10, 11),
}
_UP_CARDS_TO_PEEK_UNDER = {v1.HOLE_CARD_PEEKED: (1, 10), v1.HOLE_CARD_PEEKED_ACES: (1,)}


class Total(NamedTuple):
    points: int
    soft: bool


class Result(NamedTuple):
    outcome: v1.Outcome.ValueType
    payout: int
    """The chips that go back to the seat, including the stake."""


def total(cards: list[v1.Card]) -> Total:
    values = list(map(_value, cards))
    soft = 1 in values and sum(values) <= 11
    return Total(sum(values) + 10 * soft, soft)


def is_natural(rules: v1.Rules, cards: list[v1.Card]) -> bool:
    return rules.naturals and len(cards) == 2 and total(cards).points == 21


def dealer_peeks(rules: v1.Rules, up_card: v1.Card) -> bool:
    return _value(up_card) in _UP_CARDS_TO_PEEK_UNDER.get(rules.hole_card, ())


def is_offered_even_money(rules: v1.Rules, spot: Spot) -> bool:
    return rules.even_money and _has_natural(rules, spot)


def may_insure(rules: v1.Rules, spot: Spot, chips: int) -> bool:
    return is_offered_even_money(rules, spot) or 0 < spot.bet // 2 <= chips


def legal_actions(rules: v1.Rules, spot: Spot, hand: Hand, chips: int, up_card: v1.Card) -> Actions:
    """What a seat with this balance may do. A hand that may only stand does so by itself."""
    if _points(hand) >= 21 or _is_charlie(rules, hand):
        return {v1.ACTION_STAND}
    first, second, *drawn = map(_value, hand.cards)
    split_ace = spot.is_split and first == 1
    is_pair = first == second and not drawn
    has_room = len(spot.hands) < rules.max_hands and (rules.resplit_aces or not split_ace)
    allowed = {
        v1.ACTION_HIT: rules.hit_split_aces or not split_ace,
        v1.ACTION_STAND: True,
        v1.ACTION_DOUBLE: _may_double(rules, spot, hand, chips) and not split_ace,
        v1.ACTION_SPLIT: is_pair and has_room and chips >= spot.bet,
        v1.ACTION_SURRENDER: _has_surrender(rules, up_card) and not (drawn or spot.is_split),
    }
    return {action for action, is_allowed in allowed.items() if is_allowed}


def dealer_draws(rules: v1.Rules, spots: list[Spot], dealer: list[v1.Card]) -> bool:
    """Whether the dealer takes another card, once the players have finished."""
    live = [_points(hand) for spot in spots for hand in spot.hands if _is_live(rules, spot, hand)]
    points, soft = total(dealer)
    if not live:
        may_make_a_natural = rules.naturals and len(dealer) == 1 and points >= 10
        return may_make_a_natural and any(_natural_matters(rules, spot) for spot in spots)
    if len(dealer) == 1:
        return True
    if rules.dealer == v1.DEALER_CHASES:
        return points < max(live)
    return points < 17 or (points == 17 and soft and rules.dealer == v1.DEALER_HITS_SOFT_17)


def result(rules: v1.Rules, spot: Spot, hand: Hand, dealer: list[v1.Card]) -> Result:
    """How a hand ends against the dealer's finished hand."""
    stake, points, dealer_points = hand.stake, _points(hand), total(dealer).points
    if spot.took_even_money:
        return Result(v1.OUTCOME_WIN, 2 * stake)
    if hand.surrendered:
        return Result(v1.OUTCOME_SURRENDER, stake // 2)
    if is_natural(rules, dealer):
        return _against_natural(rules, spot, hand)
    if points > 21:
        return Result(v1.OUTCOME_BUST, 0)
    if _has_natural(rules, spot):
        wins, for_each = map(int, rules.blackjack_pays.split(":"))
        return Result(v1.OUTCOME_NATURAL, stake + stake * wins // for_each)
    if _wins_at_once(rules, hand) or points > dealer_points or dealer_points > 21:
        return Result(v1.OUTCOME_WIN, 2 * stake)
    return Result(v1.OUTCOME_PUSH, stake) if points == dealer_points else Result(v1.OUTCOME_LOSE, 0)


def _against_natural(rules: v1.Rules, spot: Spot, hand: Hand) -> Result:
    if _has_natural(rules, spot):
        return Result(v1.OUTCOME_PUSH, hand.stake)
    is_bust, taken = _points(hand) > 21, hand.stake
    if rules.natural_takes == v1.NATURAL_TAKES_ORIGINAL:
        taken = spot.bet if hand is spot.hands[0] else 0
    elif rules.natural_takes == v1.NATURAL_TAKES_ORIGINAL_AND_BUSTED and not is_bust:
        taken = spot.bet
    return Result(v1.OUTCOME_BUST if is_bust else v1.OUTCOME_LOSE, hand.stake - taken)


def _natural_matters(rules: v1.Rules, spot: Spot) -> bool:
    """Whether a dealer natural would change anything for a spot that has no live hand."""
    if spot.took_even_money:
        return False
    if spot.insurance:
        return True
    has_winner = any(_points(hand) <= 21 and not hand.surrendered for hand in spot.hands)
    has_added_stakes = spot.is_split or spot.hands[0].doubled
    return has_winner or (has_added_stakes and rules.natural_takes == v1.NATURAL_TAKES_ORIGINAL)


def _is_live(rules: v1.Rules, spot: Spot, hand: Hand) -> bool:
    """Whether the hand's result depends on the total that the dealer draws to."""
    has_won = _has_natural(rules, spot) or _wins_at_once(rules, hand)
    return not (has_won or hand.surrendered or _points(hand) > 21)


def _has_natural(rules: v1.Rules, spot: Spot) -> bool:
    return not spot.is_split and is_natural(rules, spot.hands[0].cards)


def _wins_at_once(rules: v1.Rules, hand: Hand) -> bool:
    return _is_charlie(rules, hand) or (rules.twenty_one_wins and _points(hand) == 21)


def _is_charlie(rules: v1.Rules, hand: Hand) -> bool:
    return len(hand.cards) == rules.charlie


def _may_double(rules: v1.Rules, spot: Spot, hand: Hand, chips: int) -> bool:
    points, soft = total(hand.cards)
    is_admitted = not soft and points in _HARD_TOTALS_TO_DOUBLE.get(rules.double_on, ())
    return (
        (is_admitted or rules.double_on == v1.DOUBLE_ON_ANY)
        and (len(hand.cards) == 2 or rules.double_after_hit)
        and (not spot.is_split or rules.double_after_split)
        and chips >= (min(spot.bet, 1) if rules.double_for_less else spot.bet)
    )


def _has_surrender(rules: v1.Rules, up_card: v1.Card) -> bool:
    if rules.surrender == v1.SURRENDER_EARLY_NOT_ACE:
        return up_card.rank != v1.RANK_ACE
    return rules.surrender in (v1.SURRENDER_LATE, v1.SURRENDER_EARLY)


def _points(hand: Hand) -> int:
    return total(hand.cards).points


def _value(card: v1.Card) -> int:
    """A card's points, with an ace as 1."""
    return min(card.rank, 10)
