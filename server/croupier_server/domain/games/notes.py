"""Named notes: a back end's own state, each seen by everyone, some players or the house alone."""

from collections.abc import Sequence
from typing import NamedTuple

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.games import events
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.game import Note
from croupier_server.domain.games.piles import EVERYONE, Audience, check_names_size
from croupier_server.domain.limits import check_limit

MAX_NOTES = 32
MAX_NOTE_BYTES = 4 * 1024


class NoteChange(NamedTuple):
    name: str
    text: str | None
    """None removes the note."""
    seen_by: Audience | None
    """None keeps the audience of a note that exists, and shows a new one to everyone."""


def check_text(text: str) -> None:
    check_limit("bytes in a note", len(text.encode()), MAX_NOTE_BYTES)


def change_notes(change: GameChange, changes: Sequence[NoteChange]) -> None:
    notes = change.game.notes
    for name, text, seen_by in changes:
        check_text(text or "")
        if seen_by is None:
            seen_by = notes[name].seen_by if name in notes else EVERYONE
        seen_by.check("note", name)
        if text is not None:
            _set(change, name, text, seen_by)
        elif notes.pop(name, None):
            change.game.guards.note_removed = change.version
            change.record(events.NoteRemoved(name), name)
    if len({one.name for one in changes}) < len(changes):
        raise Refusal(Reason.INVALID_REQUEST, "Name each note only once in a play.")
    check_limit("named notes", len(notes), MAX_NOTES)
    check_names_size("notes", change.game.note_audiences)


def _set(change: GameChange, name: str, text: str, seen_by: Audience) -> None:
    padded = text.encode().ljust(0 if seen_by.everyone else MAX_NOTE_BYTES, events.PADDING)
    change.spend(len(padded))
    change.spend_on_texts(*seen_by.players)
    event = events.NoteSet(name, seen_by, events.ShownText(seen_by, padded))
    change.record(event, name, *seen_by.players)
    change.game.notes[name] = Note(seen_by, change.game.last_event, change.now, change.version)
