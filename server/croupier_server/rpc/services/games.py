"""GameService."""

import os
from collections.abc import AsyncGenerator
from typing import Any

from croupier import v1
from croupier_server.domain.games import deals, play, seeding
from croupier_server.domain.games.game import Game
from croupier_server.domain.limits import check_name
from croupier_server.rpc import paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.events import Reply, with_events
from croupier_server.rpc.convert.game_requests import read_contents, read_piles, read_steps
from croupier_server.rpc.convert.games import fill_game
from croupier_server.rpc.convert.scalars import given
from croupier_server.rpc.event_pages import event_page, watch
from croupier_server.rpc.service import Service
from croupier_server.store.kinds import GAME
from croupier_server.store.kinds.kind import Stored, new_id
from croupier_server.store.reading.excerpts import History
from croupier_server.store.reading.reader import Reader
from croupier_server.store.writing.transaction import Transaction

service = Service("GameService")


def _viewer(request: Any) -> str:
    check_name("viewer", request.viewer)
    return str(request.viewer)


def _showing(reply: Reply, stored: Stored[Game], viewer: str) -> Reply:
    fill_game(reply.game, stored, viewer)
    return reply


@service.creation(GAME)
def create_game(tx: Transaction, request: v1.CreateGameRequest) -> v1.CreateGameResponse:
    viewer, codes, piles = _viewer(request), read_contents(request), read_piles(request.piles)
    stacked = not given(request, "shuffle", True)
    opening = deals.open_game(codes, piles, os.urandom, stacked=stacked, sealed=request.sealed)
    stored = tx.create(GAME, new_id(), request.key, opening.game, opening)
    return _showing(v1.CreateGameResponse(), stored, viewer)


@service.read("game_id")
async def get_game(reader: Reader, request: v1.GetGameRequest) -> v1.GetGameResponse:
    viewer = _viewer(request)
    found = await reader.find(GAME, request.game_id, request.key)
    return _showing(v1.GetGameResponse(), found, viewer)


@service.read()
async def list_games(reader: Reader, request: v1.ListGamesRequest) -> v1.ListGamesResponse:
    viewer, reply = _viewer(request), v1.ListGamesResponse()

    def view(stored: Stored[Game]) -> v1.Game:
        fill_game(message := v1.Game(), stored, viewer)
        return message

    await paging.fill(reader, GAME, request, reply, view)
    return reply


@service.change("game_id")
def delete_game(tx: Transaction, request: v1.DeleteGameRequest) -> v1.DeleteGameResponse:
    viewer = _viewer(request)
    closing = tx.delete(GAME, request.game_id, given(request, "expected_version"))
    return with_events(v1.DeleteGameResponse(), closing, viewer)


@service.change("game_id")
def make_play(tx: Transaction, request: v1.MakePlayRequest) -> v1.MakePlayResponse:
    viewer, steps = _viewer(request), read_steps(request.steps)
    stored, change = tx.begin(GAME, request.game_id, given(request, "expected_version"))
    play.make_play(change, steps, viewer, given(request, "note"))
    tx.save(stored, change)
    return _showing(v1.MakePlayResponse(), stored, viewer)


@service.change("game_id")
def add_game_seed(tx: Transaction, request: v1.AddGameSeedRequest) -> v1.AddGameSeedResponse:
    viewer = _viewer(request)
    stored, change = tx.begin(GAME, request.game_id)
    seeding.add_seed(change, request.player_id, request.seed, request.commitment)
    tx.save(stored, change)
    return _showing(v1.AddGameSeedResponse(), stored, viewer)


@service.change("game_id")
def pledge_seed(tx: Transaction, request: v1.PledgeSeedRequest) -> v1.PledgeSeedResponse:
    viewer = _viewer(request)
    stored, change = tx.begin(GAME, request.game_id)
    seeding.pledge_seed(change, request.player_id, request.pledge, request.commitment)
    tx.save(stored, change)
    return _showing(v1.PledgeSeedResponse(), stored, viewer)


@service.read("game_id")
async def list_game_events(
    reader: Reader, request: v1.ListGameEventsRequest
) -> v1.ListGameEventsResponse:
    viewer = _viewer(request)
    events, token = await event_page(
        reader, GAME, request.game_id, request, History.deal_or_shoe, request.deal
    )
    return with_events(v1.ListGameEventsResponse(next_page_token=token), events, viewer)


@service.stream("game_id")
def watch_game_events(
    call: Call, request: v1.WatchGameEventsRequest
) -> AsyncGenerator[bytes, None]:
    return watch(call, GAME, request.after, v1.WatchGameEventsResponse, _viewer(request))
