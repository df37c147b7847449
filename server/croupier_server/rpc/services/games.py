"""GameService."""

import os
from collections.abc import AsyncGenerator

from google.protobuf.message import Message

from croupier import v1
from croupier_server.auth.permissions import Who
from croupier_server.domain.games import deals, guards, play, seeding
from croupier_server.domain.games.card_set import MAX_CARDS
from croupier_server.domain.games.game import Game
from croupier_server.domain.games.notes import MAX_NOTE_BYTES
from croupier_server.domain.games.piles import Viewer, names_size
from croupier_server.rpc import notes, paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.events import Reply, with_events
from croupier_server.rpc.convert.game_requests import (
    read_contents,
    read_guards,
    read_piles,
    read_play,
    read_viewer,
)
from croupier_server.rpc.convert.games import fill_game
from croupier_server.rpc.convert.scalars import given
from croupier_server.rpc.event_pages import event_page, watch
from croupier_server.rpc.service import Service
from croupier_server.store.kinds import GAME
from croupier_server.store.kinds.kind import Stored, new_id
from croupier_server.store.reading.event_ranges import History
from croupier_server.store.reading.reader import Reader
from croupier_server.store.writing.transaction import Transaction

service = Service("GameService")


def _changed(reply: Reply, stored: Stored[Game], viewer: Viewer) -> Reply | bytes:
    """Make a change's reply. If the game has notes, `notes.with_notes` adds them afterwards."""
    fill_game(reply.game, stored, viewer)
    references = notes.references(stored.value)
    return notes.stored_reply(reply.game, viewer, references) if references else reply


async def _add_notes(reader: Reader, view: v1.Game, game: Game, viewer: Viewer) -> None:
    fields = await notes.note_fields(reader, view.id, viewer, notes.references(game))
    view.MergeFromString(b"".join(fields))


@service.creation(GAME)
def create_game(tx: Transaction, request: v1.CreateGameRequest) -> v1.CreateGameResponse:
    viewer, codes = read_viewer(request), read_contents(request)
    opening = deals.open_game(
        codes,
        read_piles(request.piles, room=MAX_CARDS - len(codes)),
        os.urandom,
        stacked=not given(request, "shuffle", True),
        sealed=given(request, "sealed"),
        seed=given(request, "seed"),
    )
    stored = tx.create(GAME, new_id(), request.key, opening.game, opening)
    fill_game((reply := v1.CreateGameResponse()).game, stored, viewer)
    return reply


@service.read("game_id", who=Who.VIEWERS)
async def get_game(reader: Reader, request: v1.GetGameRequest) -> v1.GetGameResponse:
    viewer = read_viewer(request)
    found = await reader.find(GAME, request.game_id, request.key)
    fill_game((reply := v1.GetGameResponse()).game, found, viewer)
    await _add_notes(reader, reply.game, found.value, viewer)
    return reply


@service.read()
async def list_games(reader: Reader, request: v1.ListGamesRequest) -> v1.ListGamesResponse:
    viewer, reply = read_viewer(request), v1.ListGamesResponse()
    listed: list[Game] = []

    def view(stored: Stored[Game]) -> v1.Game:
        listed.append(stored.value)
        fill_game(message := v1.Game(), stored, viewer)
        return message

    def notes_size(game: Game) -> int:
        return MAX_NOTE_BYTES * len(game.notes) + names_size(game.note_audiences)

    await paging.fill(reader, GAME, request, reply, view, added_later=notes_size)
    for message, game in zip(reply.games, listed, strict=True):
        await _add_notes(reader, message, game, viewer)
    return reply


@service.change("game_id")
def delete_game(tx: Transaction, request: v1.DeleteGameRequest) -> v1.DeleteGameResponse:
    viewer = read_viewer(request)
    closing = tx.delete(GAME, request.game_id, given(request, "expected_version"))
    return with_events(v1.DeleteGameResponse(), closing, viewer)


@service.change("game_id", completion=notes.with_notes)
def make_play(tx: Transaction, request: v1.MakePlayRequest) -> Message | bytes:
    viewer, expected = read_viewer(request), given(request, "expected_version")
    asked, unchanged = read_play(request, viewer), read_guards(request)
    stored, change = tx.begin(GAME, request.game_id, None if unchanged else expected)
    if unchanged:
        guards.check_unchanged(change, expected, *unchanged)
    play.make_play(change, asked)
    tx.save(stored, change)
    return _changed(v1.MakePlayResponse(), stored, viewer)


@service.change("game_id", completion=notes.with_notes, who=Who.PLAYERS)
def add_game_seed(tx: Transaction, request: v1.AddGameSeedRequest) -> Message | bytes:
    viewer = read_viewer(request)
    stored, change = tx.begin(GAME, request.game_id)
    seeding.add_seed(change, request.player_id, request.seed, request.commitment)
    tx.save(stored, change)
    return _changed(v1.AddGameSeedResponse(), stored, viewer)


@service.change("game_id", completion=notes.with_notes, who=Who.PLAYERS)
def pledge_seed(tx: Transaction, request: v1.PledgeSeedRequest) -> Message | bytes:
    viewer = read_viewer(request)
    stored, change = tx.begin(GAME, request.game_id)
    seeding.pledge_seed(change, request.player_id, request.pledge, request.commitment)
    tx.save(stored, change)
    return _changed(v1.PledgeSeedResponse(), stored, viewer)


@service.read("game_id", who=Who.VIEWERS)
async def list_game_events(
    reader: Reader, request: v1.ListGameEventsRequest
) -> v1.ListGameEventsResponse:
    viewer = read_viewer(request)
    events, token = await event_page(
        reader, GAME, request.game_id, request, History.deal_or_shoe, request.deal
    )
    return with_events(v1.ListGameEventsResponse(next_page_token=token), events, viewer)


@service.stream("game_id", who=Who.VIEWERS)
def watch_game_events(
    call: Call, request: v1.WatchGameEventsRequest
) -> AsyncGenerator[bytes, None]:
    return watch(call, GAME, request, v1.WatchGameEventsResponse, read_viewer(request))
