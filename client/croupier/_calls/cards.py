"""Cards on their own."""

from croupier import v1
from croupier._calls import call
from croupier._calls.call import Call, CardLike, Cards


def make(self: object, card: CardLike = "AS") -> Call[v1.Card]:
    """One card in full. Bad input raises nothing: the card has `error_flag` set."""
    given = v1.Card(error_flag=True) if card == "" else call.card(card)
    return Call(v1.MakeCardRequest(card=given), lambda reply: reply.card)


def parse(self: object, text: str) -> Call[list[v1.Card]]:
    """Read cards in any notation, such as "As 10♥, queen of clubs"."""
    return Call(v1.ParseCardsRequest(text=text), lambda reply: list(reply.cards))


def score(self: object, cards: Cards) -> Call[v1.ScoreCardsResponse]:
    """The blackjack `total`, and whether it is `soft` or `bust`. Ranks alone will do."""
    return call.whole(v1.ScoreCardsRequest(cards=call.cards(cards)), v1.ScoreCardsResponse)
