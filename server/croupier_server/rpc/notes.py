"""Putting the named notes into a game's view, as the last step of a reply.

A game's notes can take 128 KiB, and most plays change few of them. So a note is stored only in the
event that set it. A view, and so a reply that is kept for a request id, at first has only a
placeholder that lists those events. Events never change, so what they come to can be cached.
"""

from google.protobuf.message import Message

from croupier import v1
from croupier_server.caching import MIB, ByteCache
from croupier_server.domain.games.events import NoteSet
from croupier_server.domain.games.game import Game
from croupier_server.rpc.convert.events import fill_fields
from croupier_server.rpc.wire import as_field
from croupier_server.store.failures import damaged
from croupier_server.store.kinds import GAME
from croupier_server.store.reading.events import read_events
from croupier_server.store.reading.reader import Reader

_PLACEHOLDER = "\0notes"
_BYTES_PER_NAME = 700
"""About the most memory that a note's event takes for its own name, or for one player's."""

_EVENTS: ByteCache[tuple[str, str], NoteSet] = ByteCache(16 * MIB)
_RENDERED: ByteCache[tuple[str, str, str], bytes] = ByteCache(16 * MIB)
"""One viewer's notes as fields of a `v1.Game`. This holds 120 games whose notes are all full."""


def add_placeholder(message: v1.Game, game: Game, viewer: str) -> None:
    """Part of each event's time tells it from another that took its number after a failover."""
    events = " ".join([f"{note.event}.{note.time % 1000}" for note in game.notes.values()])
    message.notes.add(name=viewer, text=f"{_PLACEHOLDER} {events}")


async def fill_notes(reader: Reader, game: v1.Game) -> None:
    if game.notes:
        game.MergeFromString(await _take_placeholder(reader, game))


async def with_notes(reader: Reader, reply_type: type[Message], reply: bytes) -> bytes:
    """Complete the reply of a change that has been committed. Its only field is the game."""
    if _PLACEHOLDER.encode() not in reply:
        return reply
    game: v1.Game = reply_type.FromString(reply).game  # type: ignore[attr-defined]
    if not game.notes:
        return reply
    async with reader.permit():
        notes = await _take_placeholder(reader, game)
    return as_field(1, game.SerializeToString(), notes)


async def _take_placeholder(reader: Reader, game: v1.Game) -> bytes:
    """Remove the placeholder, and return the notes that it stands for."""
    placeholder = game.notes.pop()
    key = game_id, viewer, events = game.id, placeholder.name, placeholder.text
    if (rendered := _RENDERED.get(key)) is None:
        only_notes = v1.Game()
        for reference in events.split()[1:]:
            fill_fields(only_notes.notes.add(), await _event(reader, game_id, reference), viewer)
        rendered = only_notes.SerializeToString()
        _RENDERED.put(key, rendered, len(events) + len(rendered))
    return rendered


async def _event(reader: Reader, game_id: str, reference: str) -> NoteSet:
    if (cached := _EVENTS.get((game_id, reference))) is not None:
        return cached
    page = await read_events(reader, GAME, game_id, int(reference.partition(".")[0]) - 1, 1)
    for logged in page.events:
        if isinstance(event := logged.event, NoteSet):
            size = len(event.text.padded) + _BYTES_PER_NAME * (1 + len(event.seen_by.players))
            _EVENTS.put((game_id, reference), event, size)
            return event
    raise damaged()
