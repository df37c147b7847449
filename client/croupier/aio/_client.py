"""The asyncio client, and its stream of table commands."""

import os
from typing import TYPE_CHECKING, Self

import grpc

from croupier._calls import cards, decks, hands, requirements, strategy, tables
from croupier._connection import (
    DEFAULT_ADDRESS,
    DEFAULT_ANALYSIS_TIMEOUT,
    DEFAULT_TIMEOUT,
    Connection,
)
from croupier.aio._handles import Deck, Hand, Table
from croupier.aio._methods import handle, paged, streamed, unary
from croupier.aio._runner import Runner, StreamRunner

if TYPE_CHECKING:
    from croupier._connection import AsyncStubs


class _Tables:
    _runner: Runner

    def table(self, table_id: str) -> Table:
        """The table with this id."""
        return Table(self._runner, table_id)

    create_table = handle(tables.create, table)
    find_table = handle(tables.find, table)


class CommandStream(_Tables):
    """Tables from here send their commands over one stream, which costs the server less.

    They behave just as the client's do. Commands go one at a time, so open a stream for each
    task that should not wait for the others.
    """

    _runner: StreamRunner

    def __init__(self, connection: Connection) -> None:
        self._runner = StreamRunner(connection)

    async def close(self) -> None:
        self._runner.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class Client(_Tables):
    """`croupier.Client` for asyncio, with the same arguments. Make it on the loop that uses it."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        api_key: str | None = None,
        ca_file: str | os.PathLike[str] | None = None,
        tls: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
        analysis_timeout: float = DEFAULT_ANALYSIS_TIMEOUT,
    ) -> None:
        connection = Connection(grpc.aio, address, api_key, ca_file, tls, timeout, analysis_timeout)
        self._runner = Runner(connection)
        self.stubs: AsyncStubs = connection.stubs
        self.metadata = connection.metadata

    async def close(self) -> None:
        self._runner.connection.closed = True
        await self._runner.connection.channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def hand(self, hand_id: str) -> Hand:
        """The hand with this id."""
        return Hand(self._runner, hand_id)

    def deck(self, deck_id: str) -> Deck:
        """The deck with this id."""
        return Deck(self._runner, deck_id)

    def command_stream(self) -> CommandStream:
        """A cheaper way to send many table commands. Close it when done."""
        return CommandStream(self._runner.connection)

    make_card = unary(cards.make)
    parse_cards = unary(cards.parse)
    score_cards = unary(cards.score)

    create_hand = handle(hands.create, hand)
    find_hand = handle(hands.find, hand)
    list_hands = paged(hands.list_all)

    create_deck = handle(decks.create, deck)
    find_deck = handle(decks.find, deck)
    list_decks = paged(decks.list_all)

    list_tables = paged(tables.list_all)

    parse_requirements = unary(requirements.parse)
    format_requirements = unary(requirements.format_text)
    describe_requirements = unary(requirements.describe)
    check_requirements = unary(requirements.check)

    house_edge = unary(strategy.house_edge)
    evaluate_hand = unary(strategy.evaluate_hand)
    evaluate_insurance = unary(strategy.evaluate_insurance)
    dealer_outcomes = unary(strategy.dealer_outcomes)
    chart = unary(strategy.chart)
    read_chart = unary(strategy.read_chart)
    evaluate_chart = unary(strategy.evaluate_chart)
    simulate = streamed(strategy.simulate)
