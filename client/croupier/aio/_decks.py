"""Stored decks."""

from collections.abc import AsyncGenerator, Iterable

from croupier import v1
from croupier._call import Call, Metadata
from croupier._requests import (
    Cards,
    Identified,
    Seconds,
    build,
    id_of,
    listed,
)
from croupier.aio._caller import Caller, Handle


class Deck(Handle):
    """A stored deck. A change with an `expected_version` is refused at any other version."""

    async def get(self, *, timeout: Seconds = None, metadata: Metadata = None) -> v1.Deck:
        """Get the deck: how many cards remain, and which have been drawn or dealt."""
        request = build(v1.GetDeckRequest, deck_id=self.id)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetDeckResponse)
        return reply.deck

    async def delete(
        self,
        *,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> None:
        """Delete the deck. Hands keep the cards that it dealt."""
        request = build(
            v1.DeleteDeckRequest,
            deck_id=self.id,
            expected_version=expected_version,
            request_id=request_id,
        )
        await self._runner.run(Call(request, timeout, metadata), v1.DeleteDeckResponse)

    async def shuffle(
        self,
        *,
        seed: int | None = None,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Deck:
        """Shuffle the remaining cards. A seed gives the same cards the same order every time."""
        request = build(
            v1.ShuffleDeckRequest,
            deck_id=self.id,
            seed=seed,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.ShuffleDeckResponse)
        return reply.deck

    async def cut(
        self,
        position: int | None = None,
        *,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Deck:
        """Move this many cards from the top to the bottom, or a random number of them."""
        request = build(
            v1.CutDeckRequest,
            deck_id=self.id,
            position=position,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.CutDeckResponse)
        return reply.deck

    async def draw(
        self,
        count: int = 1,
        *,
        from_bottom: bool = False,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> list[v1.Card]:
        """Take cards out of the deck, and return them."""
        request = build(
            v1.DrawCardsRequest,
            deck_id=self.id,
            count=count,
            from_bottom=from_bottom,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.DrawCardsResponse)
        return list(reply.cards)

    async def deal(
        self,
        hands: str | Identified | Iterable[str | Identified],
        count: int = 1,
        *,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.DealCardsResponse:
        """Give each hand `count` cards, one at a time in turn. All the hands change, or none."""
        hand_ids = [id_of("hands", hand) for hand in listed(hands)]
        request = build(
            v1.DealCardsRequest,
            deck_id=self.id,
            hand_ids=hand_ids,
            count=count,
            expected_version=expected_version,
            request_id=request_id,
        )
        return await self._runner.run(Call(request, timeout, metadata), v1.DealCardsResponse)

    async def return_cards(
        self,
        cards: Cards,
        *,
        to_bottom: bool = False,
        from_hand: str | Identified = "",
        shuffle: bool = False,
        seed: int | None = None,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Deck:
        """Put back cards that are out, taking them from any hand that holds them.

        With `shuffle`, or a `seed` for it, the deck is then shuffled in the same step.
        """
        request = build(
            v1.ReturnCardsRequest,
            deck_id=self.id,
            cards=cards,
            to_bottom=to_bottom,
            hand_id=id_of("from_hand", from_hand),
            shuffle=shuffle,
            seed=seed,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.ReturnCardsResponse)
        return reply.deck

    async def gather(
        self,
        *,
        seed: int | None = None,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Deck:
        """Take every card back, from hands too, and shuffle."""
        request = build(
            v1.GatherCardsRequest,
            deck_id=self.id,
            seed=seed,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GatherCardsResponse)
        return reply.deck


class DeckCalls(Caller):
    def deck(self, deck_id: str) -> Deck:
        """The deck with this id."""
        return Deck(self._runner, id_of("deck_id", deck_id))

    async def create_deck(
        self,
        *,
        packs: int | None = None,
        ranks: str = "",
        cards: Cards = (),
        shuffle: bool | None = None,
        seed: int | None = None,
        key: str = "",
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> Deck:
        """Create a shuffled deck of 1 to 8 `packs`, or of the given `cards`.

        `shuffle=False` keeps their order, top first. `ranks` keeps only some ranks of each pack.
        `key` is a name of your own to find the deck by.
        """
        request = build(
            v1.CreateDeckRequest,
            packs=packs,
            ranks=ranks,
            cards=cards,
            shuffle=shuffle,
            seed=seed,
            key=key,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.CreateDeckResponse)
        return self.deck(reply.deck.id)

    async def find_deck(
        self, key: str, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> Deck:
        """The deck that was created with this key."""
        request = build(v1.GetDeckRequest, key=key)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetDeckResponse)
        return self.deck(reply.deck.id)

    def list_decks(
        self, *, key_prefix: str = "", timeout: Seconds = None, metadata: Metadata = None
    ) -> AsyncGenerator[v1.Deck, None]:
        """Yield all your decks, oldest first, or those with a `key_prefix`, in order of key.

        A damaged deck is skipped with a `DamagedWarning`.
        """
        call = Call(build(v1.ListDecksRequest, key_prefix=key_prefix), timeout, metadata)
        return self._runner.pages(call, lambda page: page.decks)
