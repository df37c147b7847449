"""CardService."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from croupier import v1
from croupier_server.domain.blackjack.totals import score
from croupier_server.domain.cards import notation
from croupier_server.domain.cards.poker_strengths import Strengths
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert import cards, poker
from croupier_server.rpc.service import Service

service = Service("CardService")


@service.answer
def make_card(request: v1.MakeCardRequest) -> v1.MakeCardResponse:
    wanted = v1.Card() if request.card.code else v1.Card(rank=v1.RANK_ACE, suit=v1.SUIT_SPADES)
    wanted.MergeFrom(request.card)
    return v1.MakeCardResponse(card=cards.card_message(cards.card_or_illegal(wanted)))


@service.answer
def parse_cards(request: v1.ParseCardsRequest) -> v1.ParseCardsResponse:
    return v1.ParseCardsResponse(cards=cards.card_messages(notation.parse_cards(request.text)))


@service.answer
def score_cards(request: v1.ScoreCardsRequest) -> v1.ScoreCardsResponse:
    scored = score(cards.read_cards(request.cards, "cards", ranks_alone=True))
    return v1.ScoreCardsResponse(total=scored.total, soft=scored.soft, bust=scored.bust)


@service.call()
async def rank_hands(call: Call, request: v1.RankHandsRequest) -> v1.RankHandsResponse:
    showdown, strengths = poker.read_showdown(request), _strengths()
    if not strengths.done():
        await asyncio.shield(asyncio.wrap_future(strengths))
    return poker.ranking_message(showdown.rank(strengths.result()))


@cache
def _strengths() -> Future[Strengths]:
    """The first showdown builds the table in a thread, so that other calls go on meanwhile."""
    return ThreadPoolExecutor(1, "poker").submit(Strengths)
