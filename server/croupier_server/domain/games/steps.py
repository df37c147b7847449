"""What a play may ask for."""

from collections.abc import Sequence
from dataclasses import dataclass

from croupier_server.domain.games.notes import NoteChange
from croupier_server.domain.games.piles import PileSetting, Viewer


@dataclass(slots=True)
class Top:
    count: int


@dataclass(slots=True)
class Bottom:
    count: int


@dataclass(slots=True)
class AllBut:
    count: int


@dataclass(slots=True)
class AtRandom:
    count: int


@dataclass(slots=True)
class Named:
    texts: Sequence[str]
    """Each text is one label, or any number of cards in any notation."""


@dataclass(slots=True)
class At:
    places: Sequence[int]


Choice = Top | Bottom | AllBut | AtRandom | Named | At


@dataclass(slots=True)
class MoveCards:
    from_pile: str
    to_pile: str
    choice: Choice
    to_bottom: bool
    face_up: bool
    to_place: int | None = None


@dataclass(slots=True)
class DealRound:
    from_pile: str
    to_piles: Sequence[str]
    count: int
    face_up: bool


@dataclass(slots=True)
class Shuffle:
    pile: str


@dataclass(slots=True)
class Turn:
    pile: str
    choice: Choice
    face_up: bool


@dataclass(slots=True)
class SetPile:
    setting: PileSetting
    lasting: bool | None


@dataclass(slots=True)
class RemovePile:
    pile: str


@dataclass(slots=True)
class NewDeal:
    reveal: bool | None


@dataclass(slots=True)
class CloseSeeds:
    plan: list[str]


CardStep = MoveCards | DealRound | Shuffle | Turn
"""A step that starts a deal, if none is under way."""
Step = CardStep | SetPile | RemovePile | NewDeal | CloseSeeds


@dataclass(slots=True)
class Play:
    steps: Sequence[Step]
    viewer: Viewer
    note: str | None
    notes: Sequence[NoteChange]
    timer: int | None
    """The milliseconds to set the timer for, or 0 to clear it."""
