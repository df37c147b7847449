"""The SDK for asyncio: the same methods as `croupier.Client`, to be awaited or iterated."""

from croupier.aio._client import Client, CommandStream
from croupier.aio._decks import Deck
from croupier.aio._games import Game
from croupier.aio._hands import Hand
from croupier.aio._seats import Seat
from croupier.aio._tables import Table

__all__ = ["Client", "CommandStream", "Deck", "Game", "Hand", "Seat", "Table"]
