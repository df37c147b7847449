"""Stored decks."""

from collections.abc import Iterable
from typing import Any, Unpack

from croupier import v1
from croupier._calls import call
from croupier._calls.call import Call, Cards, Guards, Identified


def _changed(request: Any) -> Call[v1.Deck]:
    return Call(request, lambda reply: reply.deck)


def create(
    self: object,
    *,
    packs: int | None = None,
    ranks: str = "",
    cards: Cards = (),
    shuffle: bool | None = None,
    seed: int | None = None,
    key: str = "",
    request_id: str = "",
) -> Call[str]:
    """A shuffled deck of 1 to 8 `packs`, perhaps of some `ranks` only; or given `cards`, in order.

    `key` is a name of your own to find it by.
    """
    request = v1.CreateDeckRequest(
        packs=packs,
        ranks=ranks,
        cards=call.cards(cards),
        shuffle=shuffle,
        seed=seed,
        key=key,
        request_id=request_id,
    )
    return Call(request, lambda reply: reply.deck.id)


def find(self: object, key: str) -> Call[str]:
    """The deck that was created with this key."""
    return Call(v1.GetDeckRequest(key=key), lambda reply: reply.deck.id)


def list_all(self: object) -> Call[Iterable[v1.Deck]]:
    """All your decks, oldest first, fetched a page at a time."""
    return Call(v1.ListDecksRequest(), lambda reply: reply.decks)


def get(self: Identified) -> Call[v1.Deck]:
    """How many cards remain, and which are out."""
    return _changed(v1.GetDeckRequest(deck_id=self.id))


def delete(self: Identified, **guards: Unpack[Guards]) -> Call[None]:
    """Delete the deck. Hands keep the cards that it dealt."""
    return Call(v1.DeleteDeckRequest(deck_id=self.id, **guards), lambda reply: None)


def shuffle(
    self: Identified, *, seed: int | None = None, **guards: Unpack[Guards]
) -> Call[v1.Deck]:
    """Shuffle the remaining cards. A seed gives the same cards the same order every time."""
    return _changed(v1.ShuffleDeckRequest(deck_id=self.id, seed=seed, **guards))


def cut(self: Identified, position: int | None = None, **guards: Unpack[Guards]) -> Call[v1.Deck]:
    """Move this many cards from the top to the bottom, or a random number of them."""
    return _changed(v1.CutDeckRequest(deck_id=self.id, position=position, **guards))


def draw(
    self: Identified, count: int = 1, *, from_bottom: bool = False, **guards: Unpack[Guards]
) -> Call[list[v1.Card]]:
    """Take cards out, and see them."""
    request = v1.DrawCardsRequest(deck_id=self.id, count=count, from_bottom=from_bottom, **guards)
    return Call(request, lambda reply: list(reply.cards))


def deal(
    self: Identified, hands: Iterable[str | Identified], count: int = 1, **guards: Unpack[Guards]
) -> Call[v1.DealCardsResponse]:
    """Give each hand `count` cards, one at a time in turn. All the hands change, or none."""
    hand_ids = [call.id_of(hand) for hand in hands]
    request = v1.DealCardsRequest(deck_id=self.id, hand_ids=hand_ids, count=count, **guards)
    return call.whole(request, v1.DealCardsResponse)


def return_cards(
    self: Identified,
    cards: Cards,
    *,
    to_bottom: bool = False,
    from_hand: str | Identified = "",
    **guards: Unpack[Guards],
) -> Call[v1.Deck]:
    """Put back cards that are out, taking them from any hand that holds them."""
    request = v1.ReturnCardsRequest(
        deck_id=self.id,
        cards=call.cards(cards),
        to_bottom=to_bottom,
        hand_id=call.id_of(from_hand),
        **guards,
    )
    return _changed(request)


def gather(self: Identified, *, seed: int | None = None, **guards: Unpack[Guards]) -> Call[v1.Deck]:
    """Take every card back, from hands too, and shuffle."""
    return _changed(v1.GatherCardsRequest(deck_id=self.id, seed=seed, **guards))
