"""Cards on their own."""

from collections.abc import Iterable

from croupier import v1
from croupier._call import Call, Metadata
from croupier._requests import (
    CardLike,
    Cards,
    Seconds,
    build,
    listed,
)
from croupier._vocabulary import PokerGameName
from croupier.aio._caller import Caller
from croupier.steps import GameCards, card_names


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

    async def rank_hands(
        self,
        hands: Iterable[GameCards],
        *,
        board: GameCards = "",
        game: PokerGameName | v1.PokerGame.ValueType = "holdem",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.RankHandsResponse:
        """Rank a poker showdown. Each of the reply's `hands` has a `place`, `text` and `cards`.

        They are in the order given, and the winners have place 1. A hand is text such as "As Kd",
        or the cards of a pile or a stored hand. With no board, "holdem" also ranks stud and draw.
        """
        texts = [_as_text(hand) for hand in listed(hands)]
        request = build(v1.RankHandsRequest, hands=texts, board=_as_text(board), game=game)
        return await self._runner.run(Call(request, timeout, metadata), v1.RankHandsResponse)


def _as_text(cards: GameCards) -> str:
    # A card that the viewer can't see has no code. The server must refuse it, not overlook it.
    return " ".join(name or "unseen" for name in card_names(cards or ()))
