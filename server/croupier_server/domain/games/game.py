"""A game as it is stored, and what a viewer may see of it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.fairness import Committed, seeded_chance
from croupier_server.domain.games.card_set import only_face_up
from croupier_server.domain.limits import check_limit, check_name
from croupier_server.domain.shuffling import Chance

MAX_PILES = 100
MAX_PLAYERS_OF_PILE = 100
MAX_LAYOUT_BYTES = 32 * 1024


@dataclass(frozen=True, slots=True)
class Audience:
    everyone: bool = False
    players: tuple[str, ...] = ()

    def includes(self, viewer: str) -> bool:
        """A spectator views under the empty name, which no player may have."""
        return self.everyone or viewer in self.players


EVERYONE = Audience(everyone=True)
NOBODY = Audience()


@dataclass(frozen=True, slots=True)
class PileSetting:
    name: str
    seen_by: Audience = NOBODY

    def check(self) -> None:
        check_required("a pile's name", self.name)
        for player in self.seen_by.players:
            check_required("a player who sees a pile", player)
        if self.seen_by.everyone and self.seen_by.players:
            raise Refusal(
                Reason.INVALID_REQUEST,
                f"Let {quote(self.name)} be seen by everyone or by named players, not both.",
            )


@dataclass(slots=True)
class Pile:
    name: str
    seen_by: Audience
    cards: str = ""
    """The cards as a run: a string in the form that the `card_set` module describes."""

    def as_seen_by(self, viewer: str) -> str:
        """The cards in their places, with UNSEEN for each that this viewer can't see."""
        return self.cards if self.seen_by.includes(viewer) else only_face_up(self.cards)


@dataclass(frozen=True, slots=True)
class Pledge:
    player_id: str
    pledge: str


@dataclass(slots=True)
class Deal(Committed):
    chances: int = 0
    """How many shuffles and random picks it has made."""
    seal_key: bytes = field(default=b"", repr=False)
    """This is empty unless the game is sealed."""
    pledges: list[Pledge] = field(default_factory=list)
    seeds_closed: bool = False

    @property
    def mixed_seeds(self) -> list[str]:
        """Pledged seeds are mixed in the order of their pledges, however they arrived."""
        if not self.pledges:
            return self.seed_texts
        revealed = {given.player_id: given.seed for given in self.seeds}
        return [revealed[one.player_id] for one in self.pledges if one.player_id in revealed]

    def next_chance(self) -> Chance:
        purpose = b"croupier-deal-v1" + self.chances.to_bytes(8, "big")
        self.chances += 1
        return seeded_chance(purpose, self.secret, self.mixed_seeds)


@dataclass(slots=True)
class Game:
    codes: str
    """The game's card codes, one per line. `CardSet` decodes runs of cards with them."""
    sorted_cards: str
    stack: str
    """The order that each deal starts in. Empty if deals are shuffled."""
    layout: list[PileSetting]
    """The piles as they were created."""
    next_deal: Deal
    piles: dict[str, Pile]
    deal: Deal | None = None
    note: str = ""
    last_event: int = 0

    @property
    def sealed(self) -> bool:
        return bool(self.next_deal.seal_key)

    @property
    def first_pile(self) -> Pile:
        return self.piles[self.layout[0].name]

    def pile(self, name: str) -> Pile:
        if name not in self.piles:
            check_required("the pile's name", name)
            raise Refusal(
                Reason.PILE_NOT_FOUND,
                f"The game has no pile {quote(name)}; get the game to see its piles, "
                "or add this one with set_pile.",
            )
        return self.piles[name]

    def reset_piles(self) -> None:
        self.piles = {pile.name: Pile(pile.name, pile.seen_by) for pile in self.layout}
        self.first_pile.cards = self.sorted_cards


def check_required(what: str, name: str) -> None:
    if not name:
        raise Refusal(Reason.INVALID_REQUEST, f"Give {what}; it can't be empty.")
    check_name(what, name)


def check_layout(piles: Collection[Pile] | Collection[PileSetting]) -> None:
    """Limit the piles and the total size of their names, because every view repeats them."""
    check_limit("piles", len(piles), MAX_PILES)
    size = sum(len("".join((pile.name, *pile.seen_by.players)).encode()) for pile in piles)
    check_limit("bytes in the piles' names and players", size, MAX_LAYOUT_BYTES)
