"""The side bets of the rules page."""

from croupier import v1

RESULTS = {
    "perfect_pairs": ("same_suit", "same_colour", "mixed"),
    "21+3": ("suited_three_of_a_kind", "straight_flush", "three_of_a_kind", "straight", "flush"),
}
"""Each side bet's results, best first, as its paytable lists them. They settle in this order."""

_RED = (v1.SUIT_DIAMONDS, v1.SUIT_HEARTS)
_STRAIGHTS = [{low, low + 1, low + 2} for low in range(v1.RANK_ACE, v1.RANK_QUEEN)]
_STRAIGHTS.append({v1.RANK_QUEEN, v1.RANK_KING, v1.RANK_ACE})


def best_result(paytable: v1.Paytable, cards: list[v1.Card], up_card: v1.Card) -> tuple[str, int]:
    """The result that pays and the chips that go back for each one staked, or "" and 0."""
    made = _pairs(*cards) if paytable.name == "perfect_pairs" else _poker_hands([*cards, up_card])
    for result, is_made, odds in zip(RESULTS[paytable.name], made, paytable.pays, strict=True):
        if is_made:
            return result, odds + 1
    return "", 0


def _pairs(first: v1.Card, second: v1.Card) -> tuple[bool, ...]:
    is_pair = first.rank == second.rank
    same_colour = (first.suit in _RED) == (second.suit in _RED)
    return is_pair and first.suit == second.suit, is_pair and same_colour, is_pair


def _poker_hands(cards: list[v1.Card]) -> tuple[bool, ...]:
    ranks = {card.rank for card in cards}
    flush = len({card.suit for card in cards}) == 1
    three_of_a_kind, straight = len(ranks) == 1, ranks in _STRAIGHTS
    return three_of_a_kind and flush, straight and flush, three_of_a_kind, straight, flush
