"""Following a thing's events as they happen.

A watcher holds only its place, and reads on from the journal as fast as its caller takes it, so a
slow one queues nothing. Watchers at the same place share one read, and its bytes.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from croupier_server.store.backends import thing_sql
from croupier_server.store.backends.database import Queries
from croupier_server.store.kinds.journaled import AnyJournaledKind, LoggedEvent
from croupier_server.store.reading.events import EventPage, read_events
from croupier_server.store.reading.reader import Reader
from croupier_server.turns import Pacer, Turns

_EVENTS_IN_PAGE = 100
_PAGES_KEPT = 4
"""Watchers of one thing are seldom more than a few changes apart, unless they are catching up."""
_WAKINGS_AT_ONCE = 2
"""Other callers wait while woken watchers send, so only this many go in each turn of the loop."""
_CATCH_UP_PAUSE_SECONDS = 0.002
_IDS_IN_POLL = 500

Render = Callable[[list[LoggedEvent]], bytes]


@dataclass(slots=True)
class _SharedPage:
    reading: "asyncio.Task[EventPage]"
    wake_count_at_read: int
    rendered: dict[Hashable, bytes] = field(default_factory=dict)


@dataclass(slots=True)
class Topic:
    """What the watchers of one thing, or of one owner's feed, share."""

    watchers: int = 0
    wake_count: int = 0
    version: int = 0
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    pages: dict[Hashable, _SharedPage] = field(default_factory=dict)

    async def woken_since(self, wake_count: int) -> None:
        if wake_count == self.wake_count:
            await self.woken.wait()


class Watchers:
    def __init__(self) -> None:
        self._topics: dict[str, Topic] = {}
        self.pacer = Pacer(_WAKINGS_AT_ONCE)
        self._catching_up = Turns(1)

    def wake(self, names: Collection[str]) -> None:
        for name in names:
            if topic := self._topics.get(name):
                topic.wake_count += 1
                topic.woken.set()
                topic.woken.clear()

    async def poll(self, database: Queries) -> None:
        """Wake the watchers of whatever has changed unannounced."""
        ids = list(self._topics)
        for start in range(0, len(ids), _IDS_IN_POLL):
            for thing in await thing_sql.summaries(database, ids[start : start + _IDS_IN_POLL]):
                if thing.id in self._topics and thing.version > self._topics[thing.id].version:
                    self.wake([thing.id])
            await asyncio.sleep(0)

    async def follow(
        self,
        reader: Reader,
        kind: AnyJournaledKind,
        thing_id: str,
        after: int,
        render: Render,
        viewer: Hashable = None,
    ) -> AsyncGenerator[bytes, None]:
        """Yield every event after that number, until the thing is deleted.

        Watchers with the same `viewer` must render events alike.
        """
        behind = False
        with self.joining(thing_id) as topic:
            while True:
                await self.pacer.turn(reader.owner)
                place = (reader.owner, kind.name, after)
                shared = topic.pages.get(place)
                if shared is None or not _is_current(shared, topic):
                    reading = self._read(reader, kind, thing_id, after, paced=behind)
                    shared = _keep(topic, place, asyncio.create_task(reading))
                if not shared.reading.done():
                    await asyncio.wait([shared.reading])
                    await self.pacer.turn(reader.owner)
                page = shared.reading.result()
                topic.version = max(topic.version, page.version)
                if page.events:
                    after = page.events[-1].number
                    if viewer not in shared.rendered:
                        shared.rendered[viewer] = render(page.events)
                    yield shared.rendered[viewer]
                if not (behind := page.more):
                    if page.deleted:
                        return
                    await topic.woken_since(shared.wake_count_at_read)

    async def pace_catching_up(self, owner: str) -> None:
        """Watchers that are behind read one page at a time between them, each after a pause."""
        async with self._catching_up.take(owner):
            await asyncio.sleep(_CATCH_UP_PAUSE_SECONDS)

    async def _read(
        self, reader: Reader, kind: AnyJournaledKind, thing_id: str, after: int, *, paced: bool
    ) -> EventPage:
        if paced:
            await self.pace_catching_up(reader.owner)
        return await read_events(reader, kind, thing_id, after, _EVENTS_IN_PAGE)

    @contextmanager
    def joining(self, name: str) -> Iterator[Topic]:
        topic = self._topics.setdefault(name, Topic())
        topic.watchers += 1
        try:
            yield topic
        finally:
            topic.watchers -= 1
            if not topic.watchers:
                del self._topics[name]


def _keep(topic: Topic, place: Hashable, reading: "asyncio.Task[EventPage]") -> _SharedPage:
    # Looking at a failure keeps asyncio from logging it, should every watcher have left by then.
    reading.add_done_callback(lambda done: done.cancelled() or done.exception())
    topic.pages.pop(place, None)
    shared = topic.pages[place] = _SharedPage(reading, topic.wake_count)
    if len(topic.pages) > _PAGES_KEPT:
        del topic.pages[next(iter(topic.pages))]
    return shared


def _is_current(shared: _SharedPage, topic: Topic) -> bool:
    """Events never change, but a failed read or an empty page soon goes out of date."""
    if not shared.reading.done():
        return True
    if shared.reading.exception():
        return False
    return bool(shared.reading.result().events) or shared.wake_count_at_read == topic.wake_count
