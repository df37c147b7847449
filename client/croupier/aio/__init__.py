"""The SDK for asyncio: the same methods as `croupier.Client`, to be awaited or iterated."""

from croupier.aio._client import Client, CommandStream
from croupier.aio._handles import Deck, Hand, Seat, Table

__all__ = ["Client", "CommandStream", "Deck", "Hand", "Seat", "Table"]
