"""Following a thing's events as they happen.

A watcher holds only its place, and reads on from the journal as fast as its caller takes it, so a
slow one queues nothing. Watchers at the same place share one read, and its bytes.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from croupier_server.store.database import Queries, marks
from croupier_server.store.journal import EventPage, LoggedEvent, read_events
from croupier_server.store.reading import Reader
from croupier_server.store.things import Kind
from croupier_server.turns import Pacer, Turns

_EVENTS_IN_PAGE = 100
_PAGES_KEPT = 4
_WAKINGS_AT_ONCE = 2
_CATCH_UP_PAUSE_SECONDS = 0.002
_IDS_IN_POLL = 500

Render = Callable[[list[LoggedEvent]], bytes]


@dataclass(slots=True)
class _SharedPage:
    reading: "asyncio.Task[EventPage]"
    wakings: int
    """The audience's, when the reading began. The page may lack what was announced later."""
    rendered: dict[Hashable, bytes] = field(default_factory=dict)


@dataclass(slots=True)
class Audience:
    """The watchers of one thing."""

    size: int = 0
    wakings: int = 0
    version: int = 0
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    pages: dict[Hashable, _SharedPage] = field(default_factory=dict)

    async def woken_since(self, wakings: int) -> None:
        if wakings == self.wakings:
            await self.woken.wait()


class Watchers:
    def __init__(self) -> None:
        self._audiences: dict[str, Audience] = {}
        self.pacer = Pacer(_WAKINGS_AT_ONCE)
        self._catching_up = Turns(1)

    def wake(self, thing_ids: Collection[str]) -> None:
        for thing_id in thing_ids:
            if audience := self._audiences.get(thing_id):
                audience.wakings += 1
                audience.woken.set()
                audience.woken.clear()

    async def poll(self, database: Queries) -> None:
        """Wake the watchers of whatever has changed unannounced."""
        ids = list(self._audiences)
        for start in range(0, len(ids), _IDS_IN_POLL):
            some = ids[start : start + _IDS_IN_POLL]
            sql = f"SELECT id, version FROM things WHERE id IN ({marks(some)})"
            for thing_id, version in await database.query(sql, *some):
                if thing_id in self._audiences and version > self._audiences[thing_id].version:
                    self.wake([thing_id])
            await asyncio.sleep(0)

    async def follow(
        self,
        reader: Reader,
        kind: Kind[Any],
        thing_id: str,
        after: int,
        render: Render,
        viewer: Hashable = None,
    ) -> AsyncGenerator[bytes, None]:
        """Every event after that number, until the thing is deleted.

        Watchers with the same `viewer` must render events alike.
        """
        behind = False
        with self.joining(thing_id) as audience:
            while True:
                await self.pacer.turn(reader.owner)
                place = (reader.owner, kind.name, after)
                shared = audience.pages.get(place)
                if shared is None or not _is_useful(shared, audience):
                    reading = self._read(reader, kind, thing_id, after, paced=behind)
                    shared = _keep(audience, place, asyncio.create_task(reading))
                if not shared.reading.done():
                    await asyncio.wait([shared.reading])
                    await self.pacer.turn(reader.owner)
                page = shared.reading.result()
                audience.version = max(audience.version, page.version)
                if page.events:
                    after = page.events[-1].number
                    if viewer not in shared.rendered:
                        shared.rendered[viewer] = render(page.events)
                    yield shared.rendered[viewer]
                if not (behind := page.more):
                    if page.deleted:
                        return
                    await audience.woken_since(shared.wakings)

    async def pace_catching_up(self, owner: str) -> None:
        """However many are behind, they read one page at a time, with a pause before each."""
        async with self._catching_up.take(owner):
            await asyncio.sleep(_CATCH_UP_PAUSE_SECONDS)

    async def _read(
        self, reader: Reader, kind: Kind[Any], thing_id: str, after: int, *, paced: bool
    ) -> EventPage:
        if paced:
            await self.pace_catching_up(reader.owner)
        return await read_events(reader, kind, thing_id, after, _EVENTS_IN_PAGE)

    @contextmanager
    def joining(self, thing_id: str) -> Iterator[Audience]:
        audience = self._audiences.setdefault(thing_id, Audience())
        audience.size += 1
        try:
            yield audience
        finally:
            audience.size -= 1
            if not audience.size:
                del self._audiences[thing_id]


def _keep(audience: Audience, place: Hashable, reading: "asyncio.Task[EventPage]") -> _SharedPage:
    # Looking at a failure keeps asyncio from logging it, should every watcher have left by then.
    reading.add_done_callback(lambda done: done.cancelled() or done.exception())
    audience.pages.pop(place, None)
    shared = audience.pages[place] = _SharedPage(reading, audience.wakings)
    if len(audience.pages) > _PAGES_KEPT:
        del audience.pages[next(iter(audience.pages))]
    return shared


def _is_useful(shared: _SharedPage, audience: Audience) -> bool:
    """Events never change, but a failure or an empty page holds only for its moment."""
    if not shared.reading.done():
        return True
    if shared.reading.exception():
        return False
    return bool(shared.reading.result().events) or shared.wakings == audience.wakings
