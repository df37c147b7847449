"""What happens in a game. Everything in an event is public, except what is in a `Shown`.

Events are stored under their class and field names, and the contract uses the same names.
"""

from dataclasses import dataclass

from croupier_server.domain.games.game import NOBODY, Audience, PileSetting
from croupier_server.domain.journal import Event


@dataclass(frozen=True, slots=True)
class Shown:
    """Some cards, and who could see them when the event happened. Later plays do not change it."""

    to: Audience
    faces: list[str]

    def as_seen_by(self, viewer: str) -> list[str]:
        return self.faces if self.to.includes(viewer) else []


NOTHING = Shown(NOBODY, [])


@dataclass
class GameCreated(Event):
    piles: list[PileSetting]
    stacked: bool
    cards: Shown


@dataclass
class GameDeleted(Event):
    pass


@dataclass
class DealCommitted(Event):
    deal_number: int
    commitment: str


@dataclass
class DealSeeded(Event):
    deal_number: int
    player_id: str
    seed: str
    version: int


@dataclass
class DealStarted(Event):
    deal_number: int
    commitment: str
    seeds: list[str]


@dataclass
class DealEnded(Event):
    deal_number: int
    secret: str
    stack: Shown


@dataclass
class PilesReset(Event):
    pass


@dataclass
class PileSet(Event):
    pile: str
    seen_by: Audience
    cards: Shown


@dataclass
class PileShuffled(Event):
    pile: str
    stacked: bool
    cards: Shown


@dataclass
class CardsMoved(Event):
    from_pile: str
    to_pile: str
    places: list[int]
    at_random: bool
    to_bottom: bool
    face_up: bool
    cards: Shown


@dataclass
class DealtShare:
    pile: str
    cards: Shown


@dataclass
class CardsDealt(Event):
    from_pile: str
    count: int
    face_up: bool
    shares: list[DealtShare]


@dataclass
class CardsTurned(Event):
    pile: str
    places: list[int]
    at_random: bool
    face_up: bool
    cards: Shown


@dataclass
class PlayEnded(Event):
    version: int
    note: str | None


GAME_EVENTS = tuple(kind for kind in Event.__subclasses__() if kind.__module__ == __name__)
"""Every event class above."""
