"""Showdowns and their results."""

from collections.abc import Iterable

from croupier import v1
from croupier_server.domain.cards.poker_strengths import Category
from croupier_server.domain.cards.showdown import MAX_HANDS, PokerGame, RankedHand, Showdown
from croupier_server.domain.limits import check_limit
from croupier_server.rpc.convert.cards import card_messages, read_text
from croupier_server.rpc.convert.scalars import EnumMap

MAX_CHARACTERS = 2000
"""This is twice what a whole pack takes in words, and too few for a slow parse."""

_GAMES = EnumMap(PokerGame, v1.PokerGame)
_CATEGORIES = EnumMap(Category, v1.PokerCategory)


def read_showdown(request: v1.RankHandsRequest) -> Showdown:
    check_limit("hands in a showdown", len(request.hands), MAX_HANDS)
    characters = len(request.board) + sum(map(len, request.hands))
    check_limit("characters of card text in a showdown", characters, MAX_CHARACTERS)
    return Showdown(
        [read_text(text, f"hands[{index}]") for index, text in enumerate(request.hands)],
        read_text(request.board, "board"),
        _GAMES.read(request.game or v1.POKER_GAME_HOLDEM, "game"),
    )


def ranking_message(hands: Iterable[RankedHand]) -> v1.RankHandsResponse:
    reply = v1.RankHandsResponse()
    for place, category, text, cards in hands:
        reply.hands.add(
            place=place,
            text=text,
            cards=card_messages(cards),
            category=_CATEGORIES.numbers[category],
        )
    return reply
