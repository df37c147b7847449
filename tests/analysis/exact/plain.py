"""Blackjack by plain recursion, card by card, as a check on the engine.

It shares none of the engine's short cuts: the hole card shifts the odds of each draw, and a split
plays out all of its hands, in turn, from one shoe.
"""

from collections import defaultdict
from functools import cache
from itertools import product

from croupier_server.domain.blackjack.rules import Action, HoleCard, Surrender
from croupier_server.domain.blackjack.totals import ACE, score_points

NATURAL = "natural"


class EmptyShoe(Exception):
    pass


def without(shoe, *cards):
    return tuple(count - cards.count(card) for card, count in enumerate(shoe, 1))


def odds(shoe):
    if not any(shoe):
        raise EmptyShoe
    return [(card, count / sum(shoe)) for card, count in enumerate(shoe, 1) if count]


def is_natural(rules, cards):
    return rules.naturals and sorted(cards) == [1, 10]


def hole_odds(rules, up, shoe):
    peeked = rules.hole_card is HoleCard.PEEKED
    holes = [(c, p) for c, p in odds(shoe) if not (peeked and is_natural(rules, (up, c)))]
    return [(hole, chance / sum(p for _, p in holes)) for hole, chance in holes]


@cache
def draw_odds(rules, up, shoe):
    chances = defaultdict(float)
    for hole, hole_chance in hole_odds(rules, up, shoe):
        for card, chance in odds(without(shoe, hole)):
            chances[card] += hole_chance * chance
    return list(chances.items())


@cache
def dealer_ends(rules, cards, shoe, player_total):
    if is_natural(rules, cards):
        return {NATURAL: 1.0}
    total, soft = score_points(cards)
    if len(cards) > 1 and not rules.dealer_draws(total, soft=soft, player_total=player_total):
        return {min(total, 22): 1.0}
    ends = defaultdict(float)
    for card, chance in odds(shoe):
        longer = tuple(sorted((*cards, card)))
        for end, share in dealer_ends(rules, longer, without(shoe, card), player_total).items():
            ends[end] += chance * share
    return ends


@cache
def settle(rules, total, up, shoe):
    if total > 21:
        return -1.0
    value = 0.0
    for hole, chance in hole_odds(rules, up, shoe):
        if is_natural(rules, (up, hole)):
            value -= chance
        elif total == 21 and rules.twenty_one_wins:
            value += chance
        else:
            for end, share in dealer_ends(rules, (up, hole), without(shoe, hole), total).items():
                value += chance * share * (1 if end == 22 or end < total else -(end > total))
    return value


def legal(rules, hand, hands=1):
    total, soft = score_points(hand)
    if total >= 21:
        return [Action.STAND]
    two_cards, split_ace = len(hand) == 2, hands > 1 and hand[0] == ACE
    may = {
        Action.STAND: True,
        Action.HIT: rules.hit_split_aces or not split_ace,
        Action.DOUBLE: two_cards
        and rules.may_double(total, soft=soft)
        and (hands == 1 or rules.double_after_split)
        and not split_ace,
        Action.SPLIT: two_cards
        and hand[0] == hand[1]
        and hands < rules.max_hands
        and (rules.resplit_aces or not split_ace),
        Action.SURRENDER: two_cards and hands == 1 and rules.surrender is Surrender.LATE,
    }
    return [action for action, allowed in may.items() if allowed]


def values(rules, hand, up, shoe, hands=1, chart=None):
    return {a: value(rules, hand, up, shoe, a, hands, chart) for a in legal(rules, hand, hands)}


@cache
def value(rules, hand, up, shoe, action, hands=1, chart=None):
    """The action's value, followed by best play or by `chart(hand, up, legal)`."""
    if action is Action.SURRENDER:
        return -0.5
    if action is Action.SPLIT:
        return split(rules, hand[0], up, shoe, hands, chart)
    if action is Action.STAND:
        if hands == 1 and is_natural(rules, hand):
            wins = [p for c, p in hole_odds(rules, up, shoe) if not is_natural(rules, (up, c))]
            return float(rules.natural_payout) * sum(wins)
        return settle(rules, score_points(hand).total, up, shoe)
    average = 0.0
    for card, chance in draw_odds(rules, up, shoe):
        longer, rest = tuple(sorted((*hand, card))), without(shoe, card)
        if action is Action.DOUBLE:
            average += chance * 2 * settle(rules, score_points(longer).total, up, rest)
        else:
            average += chance * played(rules, longer, up, rest, chart)
    return average


def played(rules, hand, up, shoe, chart):
    if chart and sum(hand) <= 21:
        return value(rules, hand, up, shoe, chart(hand, up, legal(rules, hand)), 1, chart)
    return max(values(rules, hand, up, shoe).values())


def split(rules, card, up, unseen, hands_before, chart):
    def choose(hand, hands):
        actions = legal(rules, hand, hands)
        if chart and sum(hand) <= 21:
            return chart(hand, up, actions)
        if Action.SPLIT in actions or len(actions) == 1:
            return actions[-1]
        alone = values(rules, hand, up, without(unseen_and_pair, *hand), hands)
        return next(a for a in actions if alone[a] >= max(alone.values()) - 1e-12)

    @cache
    def play(hand, waiting, hands, finished, shoe):
        action = Action.HIT if len(hand) == 1 else choose(hand, hands)
        if action is Action.SPLIT:
            return play((card,), waiting + 1, hands + 1, finished, shoe)
        if action is Action.STAND:
            return finish(hand, 1, waiting, hands, finished, shoe)
        average = 0.0
        for drawn, chance in draw_odds(rules, up, shoe):
            longer, rest = (card, *sorted((*hand[1:], drawn))), without(shoe, drawn)
            if action is Action.DOUBLE:
                average += chance * finish(longer, 2, waiting, hands, finished, rest)
            else:
                average += chance * play(longer, waiting, hands, finished, rest)
        return average

    def finish(hand, stake, waiting, hands, finished, shoe):
        finished = tuple(sorted((*finished, (min(score_points(hand).total, 22), stake))))
        if waiting:
            return play((card,), waiting - 1, hands, finished, shoe)
        return sum(stake * settle(rules, total, up, shoe) for total, stake in finished)

    unseen_and_pair = tuple(count + 2 * (c == card) for c, count in enumerate(unseen, 1))
    return play((card,), 1, hands_before + 1, (), unseen)


def round_return(rules, shoe, chart=None):
    average = 0.0
    for cards in product([card for card, _ in odds(shoe)], repeat=3):
        chance, rest = 1.0, shoe
        for card in cards:
            chance, rest = chance * rest[card - 1] / sum(rest), without(rest, card)
        if chance == 0:
            continue
        up, hand = cards[0], tuple(sorted(cards[1:]))
        ends_at_once = 0.0
        if rules.hole_card is HoleCard.PEEKED:
            ends_at_once = sum(p for hole, p in odds(rest) if is_natural(rules, (up, hole)))
        average -= chance * ends_at_once * (not is_natural(rules, hand))
        if ends_at_once < 1:
            average += chance * (1 - ends_at_once) * played(rules, hand, up, rest, chart)
    return average
