"""A database with the queues that a server's callers share."""

from collections.abc import Collection

from croupier_server.store.backends.database import Database
from croupier_server.store.reading.reader import Reader, ReadQueue
from croupier_server.store.reading.watchers import Watchers
from croupier_server.store.writing.scheduler import Scheduler


class Store:
    def __init__(self, database: Database, max_queued: int) -> None:
        self.database = database
        self.scheduler = Scheduler(database, max_queued, self._committed)
        self.watchers = Watchers()
        self._reads = ReadQueue(database, max_queued)

    def reader(self, owner: str, *, for_stream: bool = False) -> Reader:
        """A call is refused if too many of its owner's reads are waiting. A stream is not, because
        streams have their own limit, and each makes one read at a time."""
        if not for_stream:
            self._reads.check_room(owner)
        return Reader(self._reads, owner)

    async def close(self) -> None:
        """Whatever still waits for the database is refused."""
        self.scheduler.close()
        await self.database.close()

    def _committed(self, topics: Collection[str]) -> None:
        self.watchers.wake(topics)
        self.database.announce(topics)
