"""Blackjack tables."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from google.protobuf.duration_pb2 import Duration

from croupier import v1
from croupier._calls import call
from croupier._calls.call import Call, Cards, Identified, RulesLike
from croupier._names import SystemLike, counting_system


def changed(request: Any) -> Call[v1.Table]:
    return Call(request, lambda reply: reply.table)


def _duration(span: float | timedelta | None) -> Duration | None:
    if span is None:
        return None
    duration = Duration()
    duration.FromTimedelta(span if isinstance(span, timedelta) else timedelta(seconds=span))
    return duration


def create(
    self: object,
    rules: RulesLike = None,
    *,
    players: Mapping[str, int] | Iterable[v1.NewPlayer] = (),
    stack: Cards = (),
    seed: int | None = None,
    bet_timeout: float | timedelta | None = None,
    turn_timeout: float | timedelta | None = None,
    key: str = "",
    request_id: str = "",
) -> Call[str]:
    """A new table, with `rules` from `croupier.rules()` or a preset's name.

    `players` maps ids to chips, timeouts are in seconds, and `key` is a name of your own to find
    it by. A `stack` or a `seed` makes the cards repeatable, and marks the shoe as such.
    """
    if isinstance(players, Mapping):
        players = [v1.NewPlayer(player_id=who, chips=chips) for who, chips in players.items()]
    request = v1.CreateTableRequest(
        rules=call.rules(rules),
        players=players,
        stack=call.cards(stack),
        seed=seed,
        bet_timeout=_duration(bet_timeout),
        turn_timeout=_duration(turn_timeout),
        key=key,
        request_id=request_id,
    )
    return Call(request, lambda reply: reply.table.id)


def find(self: object, key: str) -> Call[str]:
    """The table that was created with this key."""
    return Call(v1.GetTableRequest(key=key), lambda reply: reply.table.id)


def list_all(self: object) -> Call[Iterable[v1.Table]]:
    """All your tables, oldest first, fetched a page at a time."""
    return Call(v1.ListTablesRequest(), lambda reply: reply.tables)


def get(self: Identified) -> Call[v1.Table]:
    """The table as a player may see it."""
    return changed(v1.GetTableRequest(table_id=self.id))


def delete(self: Identified, *, request_id: str = "") -> Call[list[v1.Event]]:
    """Close the table. Its last events hold the final chips and the remaining secrets."""
    request = v1.DeleteTableRequest(table_id=self.id, request_id=request_id)
    return Call(request, lambda reply: list(reply.events))


def join(
    self: Identified, player_id: str, chips: int = 0, *, name: str = "", request_id: str = ""
) -> Call[str]:
    """Seat a player. In mid-round, the player waits for the next."""
    request = v1.JoinTableRequest(
        table_id=self.id, player_id=player_id, chips=chips, name=name, request_id=request_id
    )
    return Call(request, lambda reply: player_id)


def deal(self: Identified, *, request_id: str = "") -> Call[v1.Table]:
    """Deal now, to the bets that are down."""
    return changed(v1.DealRoundRequest(table_id=self.id, request_id=request_id))


def retire_shoe(self: Identified, *, request_id: str = "") -> Call[v1.Table]:
    """Between rounds, end the shoe in use and reveal its secret."""
    return changed(v1.RetireShoeRequest(table_id=self.id, request_id=request_id))


def advice(self: Identified, *, system: SystemLike = "hi_lo") -> Call[v1.GetAdviceResponse]:
    """The value of each legal action for the hand whose turn it is, the `best`, and the count."""
    request = v1.GetAdviceRequest(table_id=self.id, system=counting_system(system))
    return call.whole(request, v1.GetAdviceResponse, analysis=True)


def events(self: Identified, *, after: int = 0) -> Call[Iterable[v1.Event]]:
    """The events so far, after the one with this number, fetched a page at a time."""
    return Call(v1.ListEventsRequest(table_id=self.id, after=after), lambda reply: reply.events)


def watch(self: Identified, *, after: int = 0) -> Call[Iterable[v1.Event]]:
    """Each event after this number, once and in order, as it happens.

    It reconnects by itself for as long as it takes, and ends when the table is deleted or the
    client is closed.
    """
    return Call(v1.WatchEventsRequest(table_id=self.id, after=after), lambda reply: reply.events)
