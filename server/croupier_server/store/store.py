"""A database with the queues that a server's callers share."""

from collections.abc import Collection

from croupier_server.store.backends.database import Database
from croupier_server.store.reading.feed import Feed
from croupier_server.store.reading.reader import Reader, ReadQueue
from croupier_server.store.reading.watchers import Watchers
from croupier_server.store.writing.scheduler import Scheduler


class Store:
    def __init__(self, database: Database, max_queued: int) -> None:
        self.database = database
        self.scheduler = Scheduler(database, max_queued, self._committed)
        self.watchers = Watchers()
        self.feed = Feed(database, self.watchers)
        self._reads = ReadQueue(database, max_queued)

    def reader(self, owner: str) -> Reader:
        """A reader for one call, which is refused if too many of the owner's reads are waiting."""
        self._reads.check_room(owner)
        return self.stream_reader(owner)

    def stream_reader(self, owner: str) -> Reader:
        """A stream is never refused here: streams have their own limit, and read one at a time."""
        return Reader(self._reads, owner)

    async def close(self) -> None:
        """Whatever still waits for the database is refused."""
        self.scheduler.close()
        await self.database.close()

    def _committed(self, topics: Collection[str]) -> None:
        self.watchers.wake(topics)
        self.database.announce(topics)
