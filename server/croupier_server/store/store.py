"""A database with the queues that a server's callers share."""

from collections.abc import Collection

from croupier_server.store.database import Database
from croupier_server.store.feed.reading import Feed
from croupier_server.store.reading import Reader, ReadQueue
from croupier_server.store.scheduler import Scheduler
from croupier_server.store.watching import Watchers


class Store:
    def __init__(self, database: Database, max_queued: int) -> None:
        self.database = database
        self.scheduler = Scheduler(database, max_queued, self._committed)
        self.watchers = Watchers()
        self.feed = Feed(database, self.watchers)
        self._reads = ReadQueue(database, max_queued)

    def reader(self, owner: str) -> Reader:
        """For one call, which is refused if too many of the owner's reads are waiting."""
        self._reads.check_room(owner)
        return self.stream_reader(owner)

    def stream_reader(self, owner: str) -> Reader:
        """Streams have a limit of their own, and each makes one read at a time."""
        return Reader(self._reads, owner)

    async def close(self) -> None:
        """Whatever still waits for the database is refused."""
        self.scheduler.close()
        await self.database.close()

    def _committed(self, thing_ids: Collection[str]) -> None:
        self.watchers.wake(thing_ids)
        self.database.announce(thing_ids)
