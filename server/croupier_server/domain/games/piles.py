"""Piles, and who sees them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import Enum

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games.card_set import only_face_up, turned
from croupier_server.domain.limits import check_limit, check_required

MAX_PILES = 100
MAX_PLAYERS_IN_AUDIENCE = 100
MAX_NAMES_BYTES = 32 * 1024


class House(Enum):
    """The owner's back end as a viewer. It is not text, so no player's id can stand for it."""

    HOUSE = 0  # Stored replies hold this value.


HOUSE = House.HOUSE
Viewer = str | House
"""A spectator views under the empty name, which no player may have."""


@dataclass(frozen=True, slots=True)
class Audience:
    everyone: bool = False
    players: tuple[str, ...] = ()

    def includes(self, viewer: Viewer) -> bool:
        """Whether the viewer sees cards or places. The house sees those that any player does."""
        return self.everyone or (bool(self.players) if viewer is HOUSE else viewer in self.players)

    def check(self, noun: str, name: str) -> None:
        """Check the name of a pile or a note, and this as its audience."""
        check_required(f"a {noun}'s name", name)
        for player in self.players:
            check_required(f"a player who sees a {noun}", player)
        if self.everyone and self.players:
            raise Refusal(
                Reason.INVALID_REQUEST,
                f"Let {quote(name)} be seen by everyone or by named players, not both.",
            )


EVERYONE = Audience(everyone=True)
NOBODY = Audience()


@dataclass(frozen=True, slots=True)
class CardCount:
    code: str
    count: int


@dataclass(frozen=True, slots=True)
class PileSetting:
    name: str
    seen_by: Audience = NOBODY
    secret_places: bool | None = False
    """This is as for a `Pile`. An event holds only True or False."""
    cards: tuple[CardCount, ...] = ()
    """The cards that it has as each deal starts, unless it is the first pile."""
    shuffle: bool | None = False
    """Whether those cards are shuffled as each deal starts. Only a request may leave it as None."""

    def published(self) -> "PileSetting":
        """The setting as an event gives it."""
        return replace(self, secret_places=has_secret_places(self))

    def emptied(self) -> "PileSetting":
        return replace(self, cards=(), shuffle=False)

    @property
    def starting_codes(self) -> list[str]:
        return [card.code for card in self.cards for _ in range(card.count)]


@dataclass(slots=True)
class Pile:
    name: str
    seen_by: Audience
    cards: str = ""
    """The cards as a run: a string in the form that the `card_set` module describes."""
    secret_places: bool | None = False
    """None means that its creator did not choose, so its places are secret whenever not everyone
    sees it. True also refuses face-up cards. A record without this field has public places."""
    touched: int = 0
    """The version made by the last play that touched it."""

    def as_seen_by(self, viewer: Viewer) -> str:
        """The cards in their places, with UNSEEN for each that this viewer can't see."""
        return self.cards if self.seen_by.includes(viewer) else only_face_up(self.cards)

    @property
    def hides_places(self) -> bool:
        """Whether its places are secret just now. A face-up card would give them away."""
        return has_secret_places(self) and self.cards == turned(self.cards, face_up=False)


def has_secret_places(pile: Pile | PileSetting) -> bool:
    return not pile.seen_by.everyone if pile.secret_places is None else pile.secret_places


def check_layout(piles: Collection[Pile] | Collection[PileSetting]) -> None:
    check_limit("piles", len(piles), MAX_PILES)
    check_names_size("piles", ((pile.name, pile.seen_by) for pile in piles))


def check_names_size(what: str, audiences: Iterable[tuple[str, Audience]]) -> None:
    """Every view repeats the names of the piles and notes, and of those who see them."""
    check_limit(f"bytes in the {what}' names and players", names_size(audiences), MAX_NAMES_BYTES)


def names_size(audiences: Iterable[tuple[str, Audience]]) -> int:
    return sum(len("".join((name, *seen_by.players)).encode()) for name, seen_by in audiences)
