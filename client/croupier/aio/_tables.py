"""Blackjack tables."""

from collections.abc import AsyncGenerator, Iterable, Mapping
from types import EllipsisType

from croupier import v1
from croupier._call import Call, Metadata
from croupier._names import table_rules
from croupier._requests import (
    Cards,
    RulesLike,
    Seconds,
    SystemLike,
    build,
    from_dict,
    id_of,
    wrong_type,
)
from croupier.aio._caller import Caller, Handle
from croupier.aio._seats import Seat


class Table(Handle):
    """A blackjack table."""

    warnings: tuple[str, ...] = ()
    """Warnings about rules that were set but have no effect. Only `create_table` sets them."""

    def seat(self, player_id: str) -> Seat:
        """A new handle for the seat of a player who has joined. Keep it: see `Seat` for why."""
        if not isinstance(player_id, str):
            raise wrong_type("player_id", "text", player_id)
        return Seat(self._runner, self.id, player_id)

    async def join(
        self,
        player_id: str,
        chips: int = 0,
        *,
        name: str = "",
        seat_number: int = 0,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> Seat:
        """Seat a player, by default in the lowest free seat, from the next round on."""
        request = build(
            v1.JoinTableRequest,
            table_id=self.id,
            player_id=player_id,
            chips=chips,
            name=name,
            seat_number=seat_number,
            request_id=request_id,
        )
        await self._runner.run(Call(request, timeout, metadata), v1.JoinTableResponse)
        return self.seat(request.player_id)

    async def get(self, *, timeout: Seconds = None, metadata: Metadata = None) -> v1.Table:
        """The table as a player may see it."""
        request = build(v1.GetTableRequest, table_id=self.id)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetTableResponse)
        return reply.table

    async def update(
        self,
        *,
        paused: bool | None = None,
        min_bet: int | None = None,
        max_bet: int | EllipsisType | None = ...,
        max_side_bet: int | EllipsisType | None = ...,
        bet_timeout: Seconds | EllipsisType = ...,
        turn_timeout: Seconds | EllipsisType = ...,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Table:
        """Pause or resume the table, or set its limits and timers from the next round on.

        What you leave out stays as it is, and None removes a maximum or a timer. A pause returns
        the bets that are down, and new limits return those that lie outside them.
        """
        removable = {
            "max_bet": max_bet,
            "max_side_bet": max_side_bet,
            "bet_timeout": bet_timeout,
            "turn_timeout": turn_timeout,
        }
        request = build(
            v1.UpdateTableRequest,
            table_id=self.id,
            paused=paused,
            min_bet=min_bet,
            **{name: value for name, value in removable.items() if value is not ...},
            unset=[name for name, value in removable.items() if value is None],
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.UpdateTableResponse)
        return reply.table

    async def delete(
        self, *, request_id: str = "", timeout: Seconds = None, metadata: Metadata = None
    ) -> list[v1.Event]:
        """Close the table. Its last events hold the final chips and the remaining secrets."""
        request = build(v1.DeleteTableRequest, table_id=self.id, request_id=request_id)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.DeleteTableResponse)
        return list(reply.events)

    async def deal(
        self, *, request_id: str = "", timeout: Seconds = None, metadata: Metadata = None
    ) -> v1.Table:
        """Deal now to the seats that have bet, without waiting for the others."""
        request = build(v1.DealRoundRequest, table_id=self.id, request_id=request_id)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.DealRoundResponse)
        return reply.table

    async def retire_shoe(
        self, *, request_id: str = "", timeout: Seconds = None, metadata: Metadata = None
    ) -> v1.Table:
        """Between rounds, end the shoe in use and reveal its secret."""
        request = build(v1.RetireShoeRequest, table_id=self.id, request_id=request_id)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.RetireShoeResponse)
        return reply.table

    async def advice(
        self, *, system: SystemLike = "hi_lo", timeout: Seconds = None, metadata: Metadata = None
    ) -> v1.GetAdviceResponse:
        """The value of each legal action for the hand in play, the `best`, and the count."""
        request = build(v1.GetAdviceRequest, table_id=self.id, system=system)
        call = Call(request, timeout, metadata)
        return await self._runner.run(call, v1.GetAdviceResponse, analysis=True)

    async def proof(
        self, shoe: int, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> v1.SignedProof:
        """Get the signed evidence for one shoe and its rounds, for `croupier.verify_proof`."""
        request = build(v1.GetShoeProofRequest, table_id=self.id, shoe=shoe)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetShoeProofResponse)
        return reply.signed_proof

    def events(
        self, *, after: int = 0, round: int = 0, timeout: Seconds = None, metadata: Metadata = None
    ) -> AsyncGenerator[v1.Event, None]:
        """The events so far, after the one with this number, fetched a page at a time.

        With a `round`, they are only that round's, from its bets to its end.
        """
        request = build(v1.ListEventsRequest, table_id=self.id, after=after, round=round)
        return self._runner.pages(Call(request, timeout, metadata), lambda page: page.events)

    def watch(
        self, *, after: int = 0, timeout: Seconds = None, metadata: Metadata = None
    ) -> AsyncGenerator[v1.Event, None]:
        """Each event after this number, once and in order, as it happens.

        It reconnects by itself for as long as it takes, unless you give a `timeout` for the whole
        watch. It ends when the table is deleted, or when it or the client is closed.
        """
        request = build(v1.WatchEventsRequest, table_id=self.id, after=after)
        call = Call(request, timeout, metadata)
        return self._runner.watch(call, lambda reply: reply.events, lambda event: event.number)


class TableCalls(Caller):
    def table(self, table_id: str) -> Table:
        """The table with this id."""
        return Table(self._runner, id_of("table_id", table_id))

    async def create_table(
        self,
        rules: RulesLike = None,
        *,
        players: Mapping[str, int] | v1.NewPlayer | Iterable[v1.NewPlayer] = (),
        stack: Cards = (),
        seed: int | None = None,
        bet_timeout: Seconds = None,
        turn_timeout: Seconds = None,
        sit_out_after_missed_bets: int = 0,
        key: str = "",
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> Table:
        """A new table, with `rules` from `croupier.rules()` or a preset's name.

        `players` maps ids to chips, timeouts are in seconds, and `key` is a name of your own to
        find it by. A `stack` or a `seed` makes the cards repeatable, and marks the shoe as such.
        """
        if isinstance(players, Mapping):
            players = from_dict("players", players, v1.NewPlayer, "player_id", "chips")
        request = build(
            v1.CreateTableRequest,
            rules=table_rules(rules),
            players=players,
            stack=stack,
            seed=seed,
            bet_timeout=bet_timeout,
            turn_timeout=turn_timeout,
            sit_out_after_missed_bets=sit_out_after_missed_bets,
            key=key,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.CreateTableResponse)
        table = self.table(reply.table.id)
        table.warnings = tuple(reply.warnings)
        return table

    async def find_table(
        self, key: str, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> Table:
        """The table that was created with this key."""
        request = build(v1.GetTableRequest, key=key)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetTableResponse)
        return self.table(reply.table.id)

    def list_tables(
        self,
        *,
        player_id: str = "",
        key_prefix: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> AsyncGenerator[v1.Table, None]:
        """Yield all your tables, or those at which one player sits, oldest first.

        With a `key_prefix`, it yields those whose keys start so, in order of key. A damaged table
        is skipped with a `DamagedWarning`.
        """
        request = build(v1.ListTablesRequest, player_id=player_id, key_prefix=key_prefix)
        call = Call(request, timeout, metadata)
        return self._runner.pages(call, lambda page: page.tables)
