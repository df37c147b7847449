"""Cards on their own."""

from collections.abc import Iterable

from croupier import v1
from croupier._call import Call, Metadata
from croupier._requests import (
    CardLike,
    Cards,
    Seconds,
    build,
    enum_numbers,
    listed,
    wrong_type,
)
from croupier._vocabulary import PokerGameName
from croupier.aio._caller import Caller
from croupier.steps import GameCards, card_names

_RANK_NAMES = {number: name for name, number in enum_numbers(v1.Rank.DESCRIPTOR).items()}
_SUIT_NAMES: dict[object, str] = {
    form: name
    for name, number in enum_numbers(v1.Suit.DESCRIPTOR).items()
    for form in (number, name[0], name[0].upper())
}


class CardCalls(Caller):
    async def make_card(
        self,
        card: CardLike | None = None,
        suit: str | v1.Suit.ValueType | None = None,
        *,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Card:
        """Make a card from any notation, or from a value and a suit, such as "A" and "spades".

        By default it is the ace of spades. Bad input only sets `error_flag` on it.
        """
        if suit is not None:
            card = _in_words("A" if card is None else card, suit)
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


def _in_words(value: object, suit: object) -> str:
    """The server reads the words, so that it alone decides what is a card."""
    if not isinstance(value, str | int):
        raise wrong_type("card", "a value, such as 'A' or 9, if you give a suit", value)
    if not isinstance(suit, str | int):
        raise wrong_type("suit", "a name, such as 'spades'", suit)
    rank = _RANK_NAMES.get(value, value) if isinstance(value, int) else value
    return f"{rank} of {_SUIT_NAMES.get(suit, suit)}"


def _as_text(cards: GameCards) -> str:
    # A card that the viewer can't see has no code. The server must refuse it, not overlook it.
    return " ".join(name or "unseen" for name in card_names(cards or ()))
