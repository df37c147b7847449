"""Adding the named notes to a game's view, as the last step of a reply.

A game's notes can take 128 KiB, and most plays change few of them. So a note's text is stored only
in the event that set it, and the reply that is stored for a request id only refers to that event.
"""

from google.protobuf.message import Message

from croupier import v1
from croupier_server.caching import MIB, ByteCache
from croupier_server.domain.games.events import NoteSet
from croupier_server.domain.games.game import Game
from croupier_server.domain.games.piles import Viewer
from croupier_server.rpc.convert.events import fill_fields
from croupier_server.rpc.wire import as_field
from croupier_server.store import records
from croupier_server.store.failures import damaged
from croupier_server.store.kinds import GAME
from croupier_server.store.reading.events import read_events
from croupier_server.store.reading.reader import Reader

References = list[tuple[int, int]]
"""Each note's event, by its number and its time, since a failover can give a number out twice."""
_STORED_REPLY = records.RecordDecoder(tuple[bytes, str, Viewer, References])
"""A stored reply has the view without its notes, the game's id, the viewer and the references."""

_CachedNote = tuple[NoteSet, dict[bool, bytes]]
"""A note's event, and its field of `v1.Game` for viewers who do and who do not see its text."""
_CACHE: ByteCache[tuple[str, int, int], _CachedNote] = ByteCache(32 * MIB)
_BYTES_PER_NAME = 700
"""A cached note takes at most about this much memory for its own name, and for each player's."""


def references(game: Game) -> References:
    return [(note.event, note.time) for note in game.notes.values()]


def stored_reply(view: v1.Game, viewer: Viewer, notes: References) -> bytes:
    return records.encode((view.SerializeToString(), view.id, viewer, notes))


async def with_notes(reader: Reader, reply_type: type[Message], reply: bytes) -> bytes:
    """Complete the reply of a change that has been committed. Its only field is the game."""
    if b"\0notes" in reply and reply[0] != records.VERSION:
        reply = _upgraded(reply)
    if reply[0] != records.VERSION:  # A game with no notes has its reply stored as it is sent.
        return reply
    view, game_id, viewer, notes = _STORED_REPLY.decode(reply, "reply")
    async with reader.permit():
        return as_field(1, view, *await note_fields(reader, game_id, viewer, notes))


def _upgraded(reply: bytes) -> bytes:
    """A reply from schema 3 lists its references in a last note, which is named for its viewer."""
    if not (view := v1.MakePlayResponse.FromString(reply).game).notes:
        return reply
    listing = view.notes.pop()
    pairs = [word.split(".") for word in listing.text.split()[1:]]
    return stored_reply(view, listing.name, [(int(number), int(time)) for number, time in pairs])


async def note_fields(
    reader: Reader, game_id: str, viewer: Viewer, notes: References
) -> list[bytes]:
    """Render each note for the viewer, as a serialized field of `v1.Game`."""
    rendered = []
    for number, time in notes:
        key = game_id, number, time
        event, fields = _CACHE.get(key) or await _read_note(reader, *key)
        if (sees_text := event.text.is_seen_by(viewer)) not in fields:
            fill_fields((game := v1.Game()).notes.add(), event, viewer)
            fields[sees_text] = game.SerializeToString()
        rendered.append(fields[sees_text])
    return rendered


async def _read_note(reader: Reader, game_id: str, number: int, time: int) -> _CachedNote:
    for logged in (await read_events(reader, GAME, game_id, number - 1, 1)).events:
        if isinstance(event := logged.event, NoteSet):
            size = 2 * len(event.text.padded) + _BYTES_PER_NAME * (1 + len(event.seen_by.players))
            note: _CachedNote = event, {}
            _CACHE.put((game_id, number, time), note, size)
            return note
    raise damaged()
