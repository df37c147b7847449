"""BlackjackService."""

import os
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Protocol

from croupier import v1
from croupier_server.domain.blackjack import dealing, idle_rules, opening, play, seats
from croupier_server.domain.blackjack.move import Move
from croupier_server.domain.blackjack.table import Timers
from croupier_server.domain.limits import MAX_SEATS, check_limit
from croupier_server.rpc import paging
from croupier_server.rpc.call import Call
from croupier_server.rpc.convert.cards import read_cards
from croupier_server.rpc.convert.events import with_events
from croupier_server.rpc.convert.named_rules import rule_warnings
from croupier_server.rpc.convert.rules import ACTIONS, read_rules
from croupier_server.rpc.convert.scalars import given, milliseconds
from croupier_server.rpc.convert.tables import fill_table, table_message
from croupier_server.rpc.event_pages import event_page, watch
from croupier_server.rpc.service import Service
from croupier_server.store.kinds import TABLE
from croupier_server.store.kinds.kind import new_id
from croupier_server.store.reading.reader import Reader
from croupier_server.store.writing.transaction import Transaction

service = Service("BlackjackService")


class _ShowsTable(Protocol):
    @property
    def table(self) -> v1.Table: ...


@contextmanager
def _move(tx: Transaction, table_id: str, reply: _ShowsTable) -> Iterator[Move]:
    """Make one move at a table, and put the view after it in the reply."""
    stored, move = tx.begin(TABLE, table_id)
    yield move
    tx.save(stored, move)
    fill_table(reply.table, stored)


@service.creation(TABLE)
def create_table(tx: Transaction, request: v1.CreateTableRequest) -> v1.CreateTableResponse:
    check_limit("players", len(request.players), MAX_SEATS)
    bet, turn = (milliseconds(given(request, name)) for name in ("bet_timeout", "turn_timeout"))
    rules = read_rules(request.rules)
    move = opening.open_table(
        rules,
        tx.now,
        os.urandom,
        timers=Timers(bet, turn),
        seed=given(request, "seed"),
        stack=read_cards(request.stack, "stack", ranks_alone=True),
        sit_out_after_missed_bets=request.sit_out_after_missed_bets,
    )
    for player in sorted(request.players, key=lambda player: not player.seat_number):
        seats.join(move, player.player_id, player.chips, player.name, player.seat_number)
    return v1.CreateTableResponse(
        table=table_message(tx.create(TABLE, new_id(), request.key, move.table, move)),
        warnings=rule_warnings(request.rules, rules, idle_rules.TABLE),
    )


@service.read("table_id")
async def get_table(reader: Reader, request: v1.GetTableRequest) -> v1.GetTableResponse:
    found = await reader.find(TABLE, request.table_id, request.key)
    return v1.GetTableResponse(table=table_message(found))


@service.read()
async def list_tables(reader: Reader, request: v1.ListTablesRequest) -> v1.ListTablesResponse:
    page = await paging.page(reader, TABLE, request, request.player_id)
    return v1.ListTablesResponse(tables=map(table_message, page.things), **page.fields)


@service.change("table_id")
def delete_table(tx: Transaction, request: v1.DeleteTableRequest) -> v1.DeleteTableResponse:
    return with_events(v1.DeleteTableResponse(), tx.delete(TABLE, request.table_id))


@service.change("table_id")
def join_table(tx: Transaction, request: v1.JoinTableRequest) -> v1.JoinTableResponse:
    with _move(tx, request.table_id, reply := v1.JoinTableResponse()) as move:
        seats.join(move, request.player_id, request.chips, request.name, request.seat_number)
    return reply


@service.change("table_id")
def leave_table(tx: Transaction, request: v1.LeaveTableRequest) -> v1.LeaveTableResponse:
    with _move(tx, request.table_id, reply := v1.LeaveTableResponse()) as move:
        seat = seats.leave(move, request.player_id)
    reply.chips, reply.chips_final = seat.chips, seat not in move.table.seats
    return reply


@service.change("table_id")
def add_chips(tx: Transaction, request: v1.AddChipsRequest) -> v1.AddChipsResponse:
    with _move(tx, request.table_id, reply := v1.AddChipsResponse()) as move:
        seats.add_chips(move, request.player_id, request.amount)
    return reply


@service.change("table_id")
def remove_chips(tx: Transaction, request: v1.RemoveChipsRequest) -> v1.RemoveChipsResponse:
    with _move(tx, request.table_id, reply := v1.RemoveChipsResponse()) as move:
        seats.remove_chips(move, request.player_id, request.amount)
    return reply


@service.change("table_id")
def sit_out(tx: Transaction, request: v1.SitOutRequest) -> v1.SitOutResponse:
    with _move(tx, request.table_id, reply := v1.SitOutResponse()) as move:
        seats.sit_out(move, request.player_id)
    return reply


@service.change("table_id")
def sit_in(tx: Transaction, request: v1.SitInRequest) -> v1.SitInResponse:
    with _move(tx, request.table_id, reply := v1.SitInResponse()) as move:
        seats.sit_in(move, request.player_id)
    return reply


@service.change("table_id")
def place_bet(tx: Transaction, request: v1.PlaceBetRequest) -> v1.PlaceBetResponse:
    with _move(tx, request.table_id, reply := v1.PlaceBetResponse()) as move:
        seats.bet(move, request.player_id, given(request, "amount"), request.turn_token)
    return reply


@service.change("table_id")
def deal_round(tx: Transaction, request: v1.DealRoundRequest) -> v1.DealRoundResponse:
    with _move(tx, request.table_id, reply := v1.DealRoundResponse()) as move:
        play.deal(move)
    return reply


@service.change("table_id")
def act(tx: Transaction, request: v1.ActRequest) -> v1.ActResponse:
    action = ACTIONS.read(request.action, "action")
    with _move(tx, request.table_id, reply := v1.ActResponse()) as move:
        play.act(move, request.player_id, action, request.turn_token)
    return reply


@service.change("table_id")
def add_seed(tx: Transaction, request: v1.AddSeedRequest) -> v1.AddSeedResponse:
    with _move(tx, request.table_id, reply := v1.AddSeedResponse()) as move:
        dealing.add_seed(move, request.player_id, request.seed, request.commitment)
    return reply


@service.change("table_id")
def retire_shoe(tx: Transaction, request: v1.RetireShoeRequest) -> v1.RetireShoeResponse:
    with _move(tx, request.table_id, reply := v1.RetireShoeResponse()) as move:
        dealing.retire_shoe(move)
    return reply


@service.read("table_id")
async def list_events(reader: Reader, request: v1.ListEventsRequest) -> v1.ListEventsResponse:
    events, token = await event_page(reader, TABLE, request.table_id, request)
    return with_events(v1.ListEventsResponse(next_page_token=token), events)


@service.stream("table_id")
def watch_events(call: Call, request: v1.WatchEventsRequest) -> AsyncGenerator[bytes, None]:
    return watch(call, TABLE, request.after, v1.WatchEventsResponse)
