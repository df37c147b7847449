"""Stored hands."""

from collections.abc import AsyncGenerator
from numbers import Integral

from croupier import v1
from croupier._call import Call, Metadata
from croupier._requests import (
    CardLike,
    Cards,
    Identified,
    Numbers,
    Seconds,
    build,
    id_of,
)
from croupier.aio._caller import Caller, Handle


class Hand(Handle):
    """A stored hand. A change with an `expected_version` is refused at any other version."""

    async def get(self, *, timeout: Seconds = None, metadata: Metadata = None) -> v1.Hand:
        """The hand as it stands."""
        request = build(v1.GetHandRequest, hand_id=self.id)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetHandResponse)
        return reply.hand

    async def delete(
        self,
        *,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> None:
        """Delete the hand. Cards that a deck dealt to it stay out of that deck until gathered."""
        request = build(
            v1.DeleteHandRequest,
            hand_id=self.id,
            expected_version=expected_version,
            request_id=request_id,
        )
        await self._runner.run(Call(request, timeout, metadata), v1.DeleteHandResponse)

    async def take_card(
        self,
        card: CardLike,
        *,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.TakeCardResponse:
        """Put a card on top. The reply has `had_room`, `added` and, if not, `why_not_added`."""
        request = build(
            v1.TakeCardRequest,
            hand_id=self.id,
            card=card,
            expected_version=expected_version,
            request_id=request_id,
        )
        return await self._runner.run(Call(request, timeout, metadata), v1.TakeCardResponse)

    async def play_card(
        self,
        card: CardLike | None = None,
        *,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Card:
        """Remove and return the top card, or a card chosen by index or name.

        An empty hand or a bad index gives a card with `error_flag` set.
        """
        choice = {"index" if isinstance(card, Integral) else "card": card}
        request = build(
            v1.PlayCardRequest,
            hand_id=self.id,
            **choice,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.PlayCardResponse)
        return reply.card

    async def inspect_card(
        self, index: int, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> v1.Card:
        """The card at an index, or for a bad index a card with `error_flag` set."""
        request = build(v1.InspectCardRequest, hand_id=self.id, index=index)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.InspectCardResponse)
        return reply.card

    async def reset_hand(
        self,
        *,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Hand:
        """Remove every card."""
        request = build(
            v1.ResetHandRequest,
            hand_id=self.id,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.ResetHandResponse)
        return reply.hand

    async def sort(
        self,
        *,
        by_suit: bool = False,
        aces_high: bool = False,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Hand:
        """Sort from low to high."""
        request = build(
            v1.SortHandRequest,
            hand_id=self.id,
            by_suit=by_suit,
            aces_high=aces_high,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.SortHandResponse)
        return reply.hand

    async def shuffle(
        self,
        *,
        seed: int | None = None,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Hand:
        """Shuffle. A seed gives the same cards the same order every time."""
        request = build(
            v1.ShuffleHandRequest,
            hand_id=self.id,
            seed=seed,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.ShuffleHandResponse)
        return reply.hand

    async def pass_cards(
        self,
        to: str | Identified,
        cards: Cards = (),
        *,
        indexes: Numbers = (),
        expected_version: int | None = None,
        expected_to_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.PassCardsResponse:
        """Move cards, chosen by name or by index, to another hand in one step.

        `expected_version` guards this hand, and `expected_to_version` the one that receives.
        """
        request = build(
            v1.PassCardsRequest,
            hand_id=self.id,
            to_hand_id=id_of("to", to),
            cards=cards,
            indexes=indexes,
            expected_version=expected_version,
            expected_to_version=expected_to_version,
            request_id=request_id,
        )
        return await self._runner.run(Call(request, timeout, metadata), v1.PassCardsResponse)


class HandCalls(Caller):
    def hand(self, hand_id: str) -> Hand:
        """The hand with this id."""
        return Hand(self._runner, id_of("hand_id", hand_id))

    async def create_hand(
        self,
        *,
        key: str = "",
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> Hand:
        """A new, empty hand. `key` is a name of your own to find it by."""
        request = build(v1.CreateHandRequest, key=key, request_id=request_id)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.CreateHandResponse)
        return self.hand(reply.hand.id)

    async def find_hand(
        self, key: str, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> Hand:
        """The hand that was created with this key."""
        request = build(v1.GetHandRequest, key=key)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetHandResponse)
        return self.hand(reply.hand.id)

    def list_hands(
        self, *, key_prefix: str = "", timeout: Seconds = None, metadata: Metadata = None
    ) -> AsyncGenerator[v1.Hand, None]:
        """Yield all your hands, oldest first, or those with a `key_prefix`, in order of key.

        A damaged hand is skipped with a `DamagedWarning`.
        """
        call = Call(build(v1.ListHandsRequest, key_prefix=key_prefix), timeout, metadata)
        return self._runner.pages(call, lambda page: page.hands)
