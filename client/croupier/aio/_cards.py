"""Cards on their own."""

from croupier import v1
from croupier._call import Call, Metadata
from croupier._requests import (
    CardLike,
    Cards,
    Seconds,
    build,
)
from croupier.aio._caller import Caller


class CardCalls(Caller):
    async def make_card(
        self, card: CardLike = "AS", *, timeout: Seconds = None, metadata: Metadata = None
    ) -> v1.Card:
        """Return a card with all its fields set. Bad input only sets `error_flag` on it."""
        request = build(v1.MakeCardRequest, card=v1.Card(error_flag=True) if card == "" else card)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.MakeCardResponse)
        return reply.card

    async def parse_cards(
        self, text: str, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> list[v1.Card]:
        """Read cards in any notation, such as "As 10♥, queen of clubs"."""
        request = build(v1.ParseCardsRequest, text=text)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.ParseCardsResponse)
        return list(reply.cards)

    async def score_cards(
        self, cards: Cards, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> v1.ScoreCardsResponse:
        """The blackjack `total`, and whether it is `soft` or `bust`. Ranks alone will do."""
        request = build(v1.ScoreCardsRequest, cards=cards)
        return await self._runner.run(Call(request, timeout, metadata), v1.ScoreCardsResponse)
