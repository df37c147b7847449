"""BlackjackService."""

import os
from collections.abc import AsyncGenerator, Callable
from typing import Protocol, TypeVar, TypeVarTuple

from croupier import v1
from croupier_server.domain.blackjack import dealing, idle_rules, opening, play, seats
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.table import Timers
from croupier_server.domain.limits import MAX_SEATS, check_limit
from croupier_server.rpc import paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.cards import read_cards
from croupier_server.rpc.convert.events import event_messages
from croupier_server.rpc.convert.named_rules import rule_warnings
from croupier_server.rpc.convert.rules import ACTIONS, read_rules
from croupier_server.rpc.convert.scalars import given, milliseconds
from croupier_server.rpc.convert.tables import fill_table, table_message
from croupier_server.rpc.event_pages import event_page
from croupier_server.rpc.service import Service
from croupier_server.store import tables
from croupier_server.store.journal import LoggedEvent
from croupier_server.store.reading import Reader
from croupier_server.store.things import TABLE
from croupier_server.store.transaction import Transaction

Reply = TypeVar("Reply", bound="_ShowsTable")
Arguments = TypeVarTuple("Arguments")

service = Service("BlackjackService")


class _ShowsTable(Protocol):
    @property
    def table(self) -> v1.Table: ...


def _moved(
    tx: Transaction,
    reply: Reply,
    table_id: str,
    make: Callable[[Move, *Arguments], object],
    *arguments: *Arguments,
) -> Reply:
    """Make one move at a table, and put the view after it in the reply."""
    stored, move = tables.start_move(tx, table_id)
    make(move, *arguments)
    tables.save_move(tx, stored, move)
    fill_table(reply.table, stored)
    return reply


@service.creation(TABLE)
def create_table(tx: Transaction, request: v1.CreateTableRequest) -> v1.CreateTableResponse:
    check_limit("players", len(request.players), MAX_SEATS)
    timeouts = (milliseconds(given(request, name)) for name in ("bet_timeout", "turn_timeout"))
    rules = read_rules(request.rules)
    move = opening.open_table(
        rules,
        tx.now,
        os.urandom,
        timers=Timers(*timeouts),
        seed=given(request, "seed"),
        stack=read_cards(request.stack, "stack", ranks_alone=True),
        sit_out_after_missed_bets=request.sit_out_after_missed_bets,
    )
    for player in sorted(request.players, key=lambda player: not player.seat_number):
        seats.join(move, player.player_id, player.chips, player.name, player.seat_number)
    return v1.CreateTableResponse(
        table=table_message(tables.create_table(tx, request.key, move)),
        warnings=rule_warnings(request.rules, rules, idle_rules.TABLE),
    )


@service.read
async def get_table(reader: Reader, request: v1.GetTableRequest) -> v1.GetTableResponse:
    found = await reader.find(TABLE, request.table_id, request.key)
    return v1.GetTableResponse(table=table_message(found))


@service.read
async def list_tables(reader: Reader, request: v1.ListTablesRequest) -> v1.ListTablesResponse:
    page = await paging.page(reader, TABLE, request, request.player_id)
    return v1.ListTablesResponse(tables=map(table_message, page.things), **page.fields)


@service.change
def delete_table(tx: Transaction, request: v1.DeleteTableRequest) -> v1.DeleteTableResponse:
    return v1.DeleteTableResponse(events=event_messages(tables.delete_table(tx, request.table_id)))


@service.change
def join_table(tx: Transaction, request: v1.JoinTableRequest) -> v1.JoinTableResponse:
    player = (request.player_id, request.chips, request.name, request.seat_number)
    return _moved(tx, v1.JoinTableResponse(), request.table_id, seats.join, *player)


@service.change
def leave_table(tx: Transaction, request: v1.LeaveTableRequest) -> v1.LeaveTableResponse:
    stored, move = tables.start_move(tx, request.table_id)
    seat = seats.leave(move, request.player_id)
    tables.save_move(tx, stored, move)
    return v1.LeaveTableResponse(
        table=table_message(stored), chips=seat.chips, chips_final=seat not in move.table.seats
    )


@service.change
def add_chips(tx: Transaction, request: v1.AddChipsRequest) -> v1.AddChipsResponse:
    top_up = (request.player_id, request.amount)
    return _moved(tx, v1.AddChipsResponse(), request.table_id, seats.add_chips, *top_up)


@service.change
def remove_chips(tx: Transaction, request: v1.RemoveChipsRequest) -> v1.RemoveChipsResponse:
    cashed = (request.player_id, request.amount)
    return _moved(tx, v1.RemoveChipsResponse(), request.table_id, seats.remove_chips, *cashed)


@service.change
def sit_out(tx: Transaction, request: v1.SitOutRequest) -> v1.SitOutResponse:
    return _moved(tx, v1.SitOutResponse(), request.table_id, seats.sit_out, request.player_id)


@service.change
def sit_in(tx: Transaction, request: v1.SitInRequest) -> v1.SitInResponse:
    return _moved(tx, v1.SitInResponse(), request.table_id, seats.sit_in, request.player_id)


@service.change
def place_bet(tx: Transaction, request: v1.PlaceBetRequest) -> v1.PlaceBetResponse:
    bet = (request.player_id, given(request, "amount"), request.turn_token)
    return _moved(tx, v1.PlaceBetResponse(), request.table_id, seats.bet, *bet)


@service.change
def deal_round(tx: Transaction, request: v1.DealRoundRequest) -> v1.DealRoundResponse:
    return _moved(tx, v1.DealRoundResponse(), request.table_id, play.deal)


@service.change
def act(tx: Transaction, request: v1.ActRequest) -> v1.ActResponse:
    decision = (request.player_id, ACTIONS.read(request.action, "action"), request.turn_token)
    return _moved(tx, v1.ActResponse(), request.table_id, play.act, *decision)


@service.change
def add_seed(tx: Transaction, request: v1.AddSeedRequest) -> v1.AddSeedResponse:
    seed = (request.player_id, request.seed, request.commitment)
    return _moved(tx, v1.AddSeedResponse(), request.table_id, dealing.add_seed, *seed)


@service.change
def retire_shoe(tx: Transaction, request: v1.RetireShoeRequest) -> v1.RetireShoeResponse:
    return _moved(tx, v1.RetireShoeResponse(), request.table_id, dealing.retire_shoe)


@service.read
async def list_events(reader: Reader, request: v1.ListEventsRequest) -> v1.ListEventsResponse:
    events, token = await event_page(reader, TABLE, request.table_id, request)
    return v1.ListEventsResponse(events=event_messages(events), next_page_token=token)


@service.stream
def watch_events(call: Call, request: v1.WatchEventsRequest) -> AsyncGenerator[bytes, None]:
    def render(events: list[LoggedEvent]) -> bytes:
        return v1.WatchEventsResponse(events=event_messages(events)).SerializeToString()

    watchers = call.backend.store.watchers
    return watchers.follow(call.reader(), TABLE, request.table_id, request.after, render)
