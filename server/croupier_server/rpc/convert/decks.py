"""Stored decks and hands."""

from croupier import v1
from croupier_server.domain.cards.deck import Deck
from croupier_server.domain.cards.hand import Hand
from croupier_server.rpc.convert.cards import card_messages
from croupier_server.rpc.convert.scalars import timestamp
from croupier_server.store.kinds.kind import Stored


def hand_message(stored: Stored[Hand]) -> v1.Hand:
    hand = stored.value
    return v1.Hand(
        id=stored.id,
        key=stored.key,
        version=stored.version,
        cards=card_messages(card.code for card in hand.held),
        num_cards=hand.num_cards,
        text=str(hand),
        create_time=timestamp(stored.created // 1000),
    )


def deck_message(stored: Stored[Deck]) -> v1.Deck:
    remaining, out = len(stored.value.remaining), stored.value.out
    return v1.Deck(
        id=stored.id,
        key=stored.key,
        version=stored.version,
        size=remaining + len(out),
        remaining=remaining,
        out=card_messages(out),
        create_time=timestamp(stored.created // 1000),
    )
