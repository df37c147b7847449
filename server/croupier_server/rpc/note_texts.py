"""Putting the texts of named notes into a game's view, as the last step of a reply.

A game's notes can take 128 KiB, and most plays change few of them. So a text is stored only in the
event that set it. The game's record, and a reply that is kept for a request id, just refer to that
event. Events never change, so their texts can be cached.
"""

import sys
from typing import Any

from google.protobuf.message import Message

from croupier import v1
from croupier_server.caching import MIB, ByteCache
from croupier_server.domain.games.events import NoteSet
from croupier_server.domain.games.game import Note
from croupier_server.store.failures import damaged
from croupier_server.store.kinds import GAME
from croupier_server.store.reading.events import read_events
from croupier_server.store.reading.reader import Reader

_REFERENCE = "\0note "
_TEXTS: ByteCache[tuple[str, str], str] = ByteCache(32 * MIB)
"""This holds the notes of about 240 games, if every one is full."""


def reference_to(note: Note) -> str:
    return f"{_REFERENCE}{note.event} {note.time}"


async def fill_note_texts(reader: Reader, game: v1.Game) -> None:
    game_id = game.id
    for note in game.notes:
        if reference := note.text:
            if (text := _TEXTS.get((game_id, reference))) is None:
                text = await _read_text(reader, game_id, int(reference.split()[1]))
                _TEXTS.put((game_id, reference), text, sys.getsizeof(text))
            note.text = text


async def with_note_texts(reader: Reader, reply_type: type[Message], reply: bytes) -> bytes:
    """Complete the reply of a change that has been committed."""
    if _REFERENCE.encode() not in reply:
        return reply
    async with reader.permit():
        parsed: Any = reply_type.FromString(reply)
        await fill_note_texts(reader, parsed.game)
        return bytes(parsed.SerializeToString())


async def _read_text(reader: Reader, game_id: str, number: int) -> str:
    for logged in (await read_events(reader, GAME, game_id, number - 1, 1)).events:
        if isinstance(logged.event, NoteSet):
            return logged.event.text.text
    raise damaged()
