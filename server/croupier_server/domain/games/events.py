"""What happens in a game. An event is public, except for its parts of the first few classes.

A hidden part takes the same number of bytes whatever it is, because an event's size decides where a
page ends. Events are stored under their class and field names, and the contract uses the same.
"""

from dataclasses import dataclass, field

from croupier_server.domain.games.card_set import card_numbers
from croupier_server.domain.games.game import PlannedPile, Pledge
from croupier_server.domain.games.piles import HOUSE, NOBODY, Audience, PileSetting, Viewer
from croupier_server.domain.journal import Event

PADDING = b"\xff"
"""No text in UTF-8 has this byte."""


@dataclass(frozen=True, slots=True)
class Shown:
    """Some cards, and who could see them when the event happened. Later plays do not change it."""

    to: Audience
    faces: list[str]
    run: bytes = b""
    """In a sealed game, the cards' run in UTF-16, in which every card takes the same two bytes."""

    def as_seen_by(self, viewer: Viewer) -> list[str]:
        return self.faces if self.to.includes(viewer) else []

    def numbers_seen_by(self, viewer: Viewer) -> list[int]:
        return card_numbers(self.run.decode("utf-16-be")) if self.to.includes(viewer) else []


@dataclass(frozen=True, slots=True)
class ShownText:
    """A note's text, and who may see it."""

    to: Audience
    padded: bytes
    """The text in UTF-8. Unless everyone sees it, `PADDING` makes it as long as a note can be."""

    def is_seen_by(self, viewer: Viewer) -> bool:
        """The house wrote every note, so it sees even one that no player does."""
        return viewer is HOUSE or self.to.includes(viewer)

    def as_seen_by(self, viewer: Viewer) -> str:
        return self.padded.rstrip(PADDING).decode() if self.is_seen_by(viewer) else ""


@dataclass(frozen=True, slots=True)
class SecretPlaces:
    """Places in a pile, who is told them, and what everyone gets instead. Each takes two bytes."""

    to: Audience
    plain: bytes
    veiled: bytes


@dataclass(frozen=True, slots=True)
class Veil:
    nonce: bytes
    places: SecretPlaces | None
    to_place: SecretPlaces | None


@dataclass(frozen=True, slots=True)
class Unpublished:
    """Bytes that are stored with an event, and that no viewer ever gets."""

    value: bytes = field(repr=False)


NOTHING = Shown(NOBODY, [])


@dataclass
class GameCreated(Event):
    piles: list[PileSetting]
    stacked: bool
    cards: Shown
    sealed: bool = False
    caller_seeded: bool = False


@dataclass
class GameDeleted(Event):
    pass


@dataclass
class DealCommitted(Event):
    deal_number: int
    commitment: str


@dataclass
class SeedPledged(Event):
    deal_number: int
    player_id: str
    pledge: str


@dataclass
class SeedsClosed(Event):
    deal_number: int
    pledges: list[Pledge]
    plan: list[str] = field(default_factory=list)
    planned_piles: list[PlannedPile] = field(default_factory=list)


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
    seal_key: Unpublished | None = None
    """Proofs make their openings from this. A withheld deal does not keep it."""


@dataclass
class DealsAbandoned(Event):
    version: int
    continuing_deal: int
    shuffled_piles: list[str]


@dataclass
class PilesReset(Event):
    piles: list[PileSetting] = field(default_factory=list)
    """A stored event may have none, which means the piles that the game was created with."""


@dataclass
class PileRemoved(Event):
    pile: str


@dataclass
class PileSet(Event):
    pile: str
    seen_by: Audience
    cards: Shown
    secret_places: bool = False
    lasting: bool = False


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
    to_place: int | None = None
    veil: Veil | None = None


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
    veil: Veil | None = None


@dataclass
class NoteSet(Event):
    name: str
    seen_by: Audience
    text: ShownText


@dataclass
class NoteRemoved(Event):
    name: str


@dataclass
class TimerSet(Event):
    deadline: int | None


@dataclass
class TimerFired(Event):
    version: int


@dataclass
class PlayEnded(Event):
    version: int
    note: str | None


GAME_EVENTS = tuple(kind for kind in Event.__subclasses__() if kind.__module__ == __name__)
"""Every event class above."""
