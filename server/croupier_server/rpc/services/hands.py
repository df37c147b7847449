"""HandService."""

from typing import Any

from croupier import v1
from croupier_server.domain.cards.card import Card
from croupier_server.domain.cards.hand import Hand
from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.limits import MAX_CARDS_IN_REQUEST, check_limit
from croupier_server.rpc import paging
from croupier_server.rpc.convert import cards
from croupier_server.rpc.convert.cards import card_message
from croupier_server.rpc.convert.decks import hand_message
from croupier_server.rpc.convert.scalars import given
from croupier_server.rpc.service import Service
from croupier_server.store.kinds import HAND
from croupier_server.store.kinds.kind import Stored, check_version, new_id
from croupier_server.store.reading.reader import Reader
from croupier_server.store.writing.transaction import Transaction

service = Service("HandService")


def _load(tx: Transaction, request: Any) -> Stored[Hand]:
    return tx.load(HAND, request.hand_id, given(request, "expected_version"))


def _saved(tx: Transaction, hand: Stored[Hand], *, changed: bool = True) -> v1.Hand:
    if changed:
        tx.save(hand)
    return hand_message(hand)


@service.creation(HAND)
def create_hand(tx: Transaction, request: v1.CreateHandRequest) -> v1.CreateHandResponse:
    return v1.CreateHandResponse(hand=hand_message(tx.create(HAND, new_id(), request.key, Hand())))


@service.read("hand_id")
async def get_hand(reader: Reader, request: v1.GetHandRequest) -> v1.GetHandResponse:
    found = await reader.find(HAND, request.hand_id, request.key)
    return v1.GetHandResponse(hand=hand_message(found))


@service.read()
async def list_hands(reader: Reader, request: v1.ListHandsRequest) -> v1.ListHandsResponse:
    await paging.fill(reader, HAND, request, reply := v1.ListHandsResponse(), hand_message)
    return reply


@service.change("hand_id")
def delete_hand(tx: Transaction, request: v1.DeleteHandRequest) -> v1.DeleteHandResponse:
    tx.delete(HAND, request.hand_id, given(request, "expected_version"))
    return v1.DeleteHandResponse()


@service.change("hand_id")
def take_card(tx: Transaction, request: v1.TakeCardRequest) -> v1.TakeCardResponse:
    hand, card, why_not = _load(tx, request), Card.illegal(), ""
    try:
        hand.value.check_room(1)
        card = Card.from_code(cards.read_card(request.card, "card"))
    except Refusal as refusal:
        why_not = refusal.message
    had_room = hand.value.take_card(card)
    after = _saved(tx, hand, changed=not why_not)
    return v1.TakeCardResponse(
        hand=after, had_room=had_room, added=not why_not, why_not_added=why_not
    )


@service.change("hand_id")
def play_card(tx: Transaction, request: v1.PlayCardRequest) -> v1.PlayCardResponse:
    hand = _load(tx, request)
    if request.HasField("card"):
        card = hand.value.play_named(cards.read_card(request.card, "card"))
    else:
        card = hand.value.play_card(given(request, "index"))
    after = _saved(tx, hand, changed=not card.error_flag)
    return v1.PlayCardResponse(hand=after, card=card_message(card))


@service.read("hand_id")
async def inspect_card(reader: Reader, request: v1.InspectCardRequest) -> v1.InspectCardResponse:
    hand = await reader.load(HAND, request.hand_id)
    return v1.InspectCardResponse(card=card_message(hand.value.inspect_card(request.index)))


@service.change("hand_id")
def reset_hand(tx: Transaction, request: v1.ResetHandRequest) -> v1.ResetHandResponse:
    hand = _load(tx, request)
    hand.value.reset_hand()
    return v1.ResetHandResponse(hand=_saved(tx, hand))


@service.change("hand_id")
def sort_hand(tx: Transaction, request: v1.SortHandRequest) -> v1.SortHandResponse:
    hand = _load(tx, request)
    hand.value.sort(by_suit=request.by_suit, aces_high=request.aces_high)
    return v1.SortHandResponse(hand=_saved(tx, hand))


@service.change("hand_id")
def shuffle_hand(tx: Transaction, request: v1.ShuffleHandRequest) -> v1.ShuffleHandResponse:
    hand = _load(tx, request)
    hand.value.shuffle(cards.chance(request))
    return v1.ShuffleHandResponse(hand=_saved(tx, hand))


@service.change("hand_id", "to_hand_id")
def pass_cards(tx: Transaction, request: v1.PassCardsRequest) -> v1.PassCardsResponse:
    giver, receiver = tx.load_all(HAND, [request.hand_id, request.to_hand_id])
    check_version(giver.version, given(request, "expected_version"))
    check_version(receiver.version, given(request, "expected_to_version"))
    if bool(request.cards) == bool(request.indexes):
        raise Refusal(Reason.INVALID_REQUEST, "Choose the cards with either cards or indexes.")
    check_limit("cards in a request", len(request.indexes), MAX_CARDS_IN_REQUEST)
    indexes = request.indexes or giver.value.find(cards.read_cards(request.cards, "cards"))
    passed = giver.value.pass_cards(indexes, receiver.value)
    return v1.PassCardsResponse(
        hand=_saved(tx, giver), to_hand=_saved(tx, receiver), cards=cards.card_messages(passed)
    )
