"""Stored hands."""

from collections.abc import Iterable
from typing import Any, Unpack

from croupier import v1
from croupier._calls import call
from croupier._calls.call import Call, CardLike, Cards, Guards, Identified


def _changed(request: Any) -> Call[v1.Hand]:
    return Call(request, lambda reply: reply.hand)


def create(self: object, *, key: str = "", request_id: str = "") -> Call[str]:
    """A new, empty hand. `key` is a name of your own to find it by."""
    return Call(v1.CreateHandRequest(key=key, request_id=request_id), lambda reply: reply.hand.id)


def find(self: object, key: str) -> Call[str]:
    """The hand that was created with this key."""
    return Call(v1.GetHandRequest(key=key), lambda reply: reply.hand.id)


def list_all(self: object) -> Call[Iterable[v1.Hand]]:
    """All your hands, oldest first, fetched a page at a time."""
    return Call(v1.ListHandsRequest(), lambda reply: reply.hands)


def get(self: Identified) -> Call[v1.Hand]:
    """The hand as it stands."""
    return _changed(v1.GetHandRequest(hand_id=self.id))


def delete(self: Identified, **guards: Unpack[Guards]) -> Call[None]:
    """Delete the hand. Cards that a deck dealt to it stay out of that deck until gathered."""
    return Call(v1.DeleteHandRequest(hand_id=self.id, **guards), lambda reply: None)


def take_card(
    self: Identified, card: CardLike, **guards: Unpack[Guards]
) -> Call[v1.TakeCardResponse]:
    """Put a card on top. The reply says whether the hand `had_room`, and if it was `added`."""
    request = v1.TakeCardRequest(hand_id=self.id, card=call.card(card), **guards)
    return call.whole(request, v1.TakeCardResponse)


def play_card(
    self: Identified, card: int | CardLike | None = None, **guards: Unpack[Guards]
) -> Call[v1.Card]:
    """Remove the top card, or one chosen by index or name. With none there, it is illegal."""
    request = v1.PlayCardRequest(hand_id=self.id, **guards)
    if isinstance(card, int):
        request.index = card
    elif card is not None:
        request.card.CopyFrom(call.card(card))
    return Call(request, lambda reply: reply.card)


def inspect_card(self: Identified, index: int) -> Call[v1.Card]:
    """The card at an index, or for a bad index a card with `error_flag` set."""
    return Call(v1.InspectCardRequest(hand_id=self.id, index=index), lambda reply: reply.card)


def reset_hand(self: Identified, **guards: Unpack[Guards]) -> Call[v1.Hand]:
    """Remove every card."""
    return _changed(v1.ResetHandRequest(hand_id=self.id, **guards))


def sort(
    self: Identified, *, by_suit: bool = False, aces_high: bool = False, **guards: Unpack[Guards]
) -> Call[v1.Hand]:
    """Sort from low to high."""
    return _changed(
        v1.SortHandRequest(hand_id=self.id, by_suit=by_suit, aces_high=aces_high, **guards)
    )


def shuffle(
    self: Identified, *, seed: int | None = None, **guards: Unpack[Guards]
) -> Call[v1.Hand]:
    """Shuffle. A seed gives the same cards the same order every time."""
    return _changed(v1.ShuffleHandRequest(hand_id=self.id, seed=seed, **guards))


def pass_cards(
    self: Identified,
    to: str | Identified,
    cards: Cards = (),
    *,
    indexes: Iterable[int] = (),
    **guards: Unpack[Guards],
) -> Call[v1.PassCardsResponse]:
    """Move cards, chosen by name or by index, to another hand in one step."""
    request = v1.PassCardsRequest(
        hand_id=self.id,
        to_hand_id=call.id_of(to),
        cards=call.cards(cards),
        indexes=indexes,
        **guards,
    )
    return call.whole(request, v1.PassCardsResponse)
