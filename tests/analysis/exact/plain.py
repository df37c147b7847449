"""Blackjack by plain recursion, card by card, as a check on the engine.

It asks the table's own functions what a hand may do and is paid, and shares none of the engine's
short cuts: the hole card shifts the odds of each draw, and a split plays out all of its hands, in
turn, from one shoe. A hand's cards are sorted, except that one that was split comes first.
"""

from collections import defaultdict
from functools import cache
from itertools import product

from croupier_server.domain.blackjack.choices import allowed
from croupier_server.domain.blackjack.holding import holding
from croupier_server.domain.blackjack.outcomes import Finished, Waits, net, waits_for
from croupier_server.domain.blackjack.rules import Action, Dealer, HoleCard
from croupier_server.domain.blackjack.totals import score_points

NATURAL = "natural"

holding = cache(holding)


class EmptyShoe(Exception):
    pass


@cache
def without(shoe, *cards):
    return tuple(count - cards.count(card) for card, count in enumerate(shoe, 1))


@cache
def odds(shoe):
    if not any(shoe):
        raise EmptyShoe
    return [(card, count / sum(shoe)) for card, count in enumerate(shoe, 1) if count]


def is_natural(rules, cards):
    return rules.naturals and sorted(cards) == [1, 10]


def peeks(rules, up):
    return rules.hole_card is HoleCard.PEEKED or (rules.hole_card, up) == (HoleCard.PEEKED_ACES, 1)


@cache
def hole_odds(rules, up, shoe):
    peeked = peeks(rules, up)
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
def settle(rules, hand, up, shoe):
    """The value of a `Finished` hand."""
    value, drawing = 0.0, waits_for(rules, hand) is Waits.TOTAL
    chased = hand.hand.total if rules.dealer is Dealer.CHASES else 0
    ends = defaultdict(float)
    for hole, chance in hole_odds(rules, up, shoe):
        if is_natural(rules, (up, hole)):
            value += chance * float(net(rules, hand, 21, True))
        elif drawing:
            for end, share in dealer_ends(rules, (up, hole), without(shoe, hole), chased).items():
                ends[end] += chance * share
        else:
            ends[21] += chance
    return value + sum(chance * float(net(rules, hand, end, False)) for end, chance in ends.items())


def legal(rules, hand, up, hands=1):
    """Standing first, since a tie goes to it."""
    actions = allowed(rules, holding(rules, hand, hands), up)
    return sorted(actions, key=lambda action: action is not Action.STAND)


def with_card(hand, card, hands):
    return (hand[0], *sorted((*hand[1:], card))) if hands > 1 else tuple(sorted((*hand, card)))


def values(rules, hand, up, shoe, hands=1, first=True):
    actions = legal(rules, hand, up, hands)
    return {action: value(rules, hand, up, shoe, action, hands, first) for action in actions}


@cache
def value(rules, hand, up, shoe, action, hands=1, first=True, chart=None):
    """The action's value, followed by best play or by `chart(hand, up, legal)`."""
    if action is Action.SPLIT:
        return split(rules, hand[0], up, shoe, hands, first, chart)
    if action in (Action.STAND, Action.SURRENDER):
        ended = Finished(holding(rules, hand, hands), False, action is Action.SURRENDER, first)
        return settle(rules, ended, up, shoe)
    average = 0.0
    for card, chance in draw_odds(rules, up, shoe):
        longer, rest = with_card(hand, card, hands), without(shoe, card)
        if action is Action.DOUBLE:
            doubled = Finished(holding(rules, longer, hands), True, False, first)
            average += chance * settle(rules, doubled, up, rest)
        else:
            average += chance * played(rules, longer, up, rest, hands, first, chart)
    return average


@cache
def played(rules, hand, up, shoe, hands, first, chart):
    actions = legal(rules, hand, up, hands)
    if chart and len(actions) > 1:
        actions = [chart(hand, up, actions)]
    return max(value(rules, hand, up, shoe, action, hands, first, chart) for action in actions)


def split(rules, card, up, unseen, hands_before, first, chart):
    @cache
    def choose(hand, hands):
        actions = legal(rules, hand, up, hands)
        if chart and len(actions) > 1:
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
            return finish(hand, False, waiting, hands, finished, shoe)
        average = 0.0
        for drawn, chance in draw_odds(rules, up, shoe):
            longer, rest = with_card(hand, drawn, hands), without(shoe, drawn)
            if action is Action.DOUBLE:
                average += chance * finish(longer, True, waiting, hands, finished, rest)
            else:
                average += chance * play(longer, waiting, hands, finished, rest)
        return average

    def finish(hand, doubled, waiting, hands, finished, shoe):
        ended = Finished(holding(rules, hand, 2), doubled, False, first and not finished)
        finished = tuple(sorted((*finished, ended)))
        if waiting:
            return play((card,), waiting - 1, hands, finished, shoe)
        return sum(settle(rules, ended, up, shoe) for ended in finished)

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
        if peeks(rules, up):
            ends_at_once = sum(p for hole, p in odds(rest) if is_natural(rules, (up, hole)))
        average -= chance * ends_at_once * (not is_natural(rules, hand))
        if ends_at_once < 1:
            average += chance * (1 - ends_at_once) * played(rules, hand, up, rest, 1, True, chart)
    return average
