"""Piles and notes that need more than their plainest form: a list of viewers, or a text."""

from collections.abc import Mapping
from types import EllipsisType
from typing import TypeAlias

from croupier import v1
from croupier._requests import build, from_dict, pairs, wrong_type
from croupier.steps import GameCards, Viewers, audience, card_names

Piles: TypeAlias = Mapping[str, Viewers | v1.PileSetting] | None
Notes: TypeAlias = Mapping[str, str | v1.NoteChange | None] | None


def pile(
    seen_by: Viewers = None,
    *,
    secret_places: bool | None = None,
    cards: GameCards | Mapping[str, int] = (),
    shuffle: bool | None = None,
) -> v1.PileSetting:
    """Describe a pile for `create_game`, where its viewers alone will not do.

    Its own `cards` are codes and labels, top first, or a count for each. They add to the game's
    cards, and go back to this pile at each new deal. They are shuffled as the deal starts, unless
    everyone sees the pile or `shuffle` is False.

    Those who don't see a pile are not told where cards leave or enter it, while all its cards are
    face down. `secret_places=False` tells them, and True makes the pile refuse face-up cards.
    """
    if isinstance(cards, Mapping):
        counts = from_dict("cards", cards, v1.CardCount, "code", "count")
    else:
        counts = [build(v1.CardCount, code=name) for name in card_names(cards or ())]
    return build(
        v1.PileSetting,
        seen_by=audience(seen_by),
        secret_places=secret_places,
        cards=counts,
        shuffle=shuffle,
    )


def note(text: str, seen_by: Viewers | EllipsisType = ...) -> v1.NoteChange:
    """Describe a named note for `Game.play`, whose text only these players see.

    With no `seen_by`, a note that exists keeps its audience, and a new one is seen by everyone.
    With an empty list, only the house sees it.
    """
    if not isinstance(text, str):
        raise wrong_type("text", "text", text)
    return build(v1.NoteChange, text=text, seen_by=None if seen_by is ... else audience(seen_by))


def pile_settings(piles: Piles) -> list[v1.PileSetting]:
    settings = []
    for name, given in pairs("piles", piles):
        settings.append(setting := build(v1.PileSetting, name=name))
        setting.MergeFrom(given if isinstance(given, v1.PileSetting) else pile(given))
    return settings


def note_changes(notes: Notes) -> list[v1.NoteChange]:
    changes = []
    for name, given in pairs("notes", notes):
        if not isinstance(given, str | v1.NoteChange | None):
            raise wrong_type(f"notes[{name!r}]", "text, a `croupier.note` or None", given)
        changes.append(change := build(v1.NoteChange, name=name))
        if given is not None:
            change.MergeFrom(note(given) if isinstance(given, str) else given)
    return changes
