"""A game as it is stored."""

from dataclasses import dataclass, field

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.fairness import Committed, seeded_chance
from croupier_server.domain.games.card_set import card_set
from croupier_server.domain.games.piles import Audience, Pile, PileSetting
from croupier_server.domain.limits import check_required
from croupier_server.domain.shuffling import Chance


@dataclass(frozen=True, slots=True)
class Note:
    """A named note. Its text stays in the event that set it, so that no other play rewrites it."""

    seen_by: Audience
    event: int
    time: int
    """The number and time of the event that set it."""
    touched: int
    """The version made by the play that set it."""


@dataclass(frozen=True, slots=True)
class Pledge:
    player_id: str
    pledge: str


@dataclass(frozen=True, slots=True)
class PlannedPile:
    name: str
    seen_by: Audience


@dataclass(slots=True)
class Deal(Committed):
    chances: int = 0
    """How many shuffles and random picks it has made."""
    seal_key: bytes = field(default=b"", repr=False)
    """This is empty unless the game is sealed."""
    pledges: list[Pledge] = field(default_factory=list)
    seeds_closed: bool = False
    seeds_before_close: int = 0
    """How many plain seeds it had when the list was closed. Those after them were pledged."""
    plan: list[str] = field(default_factory=list)
    """The pile that is to get each card that leaves the first pile."""
    planned_piles: list[PlannedPile] = field(default_factory=list)
    abandoned: bool = False
    """Whether a restore replaced its secret with one that was never committed to."""

    @property
    def revealed(self) -> dict[str, str]:
        """The pledged seeds that have come, by player."""
        pledged = self.seeds[self.seeds_before_close :] if self.seeds_closed else ()
        return {given.player_id: given.seed for given in pledged}

    def has_pledge_from(self, player_id: str) -> bool:
        return any(given.player_id == player_id for given in self.pledges)

    @property
    def mixed_seeds(self) -> list[str]:
        """The plain seeds in order of arrival, then the pledged ones in the order of the list."""
        revealed = self.revealed
        pledged = [revealed[one.player_id] for one in self.pledges if one.player_id in revealed]
        return self.seed_texts[: len(self.seeds) - len(pledged)] + pledged

    def next_chance(self) -> Chance:
        purpose = b"croupier-deal-v1" + self.chances.to_bytes(8, "big")
        self.chances += 1
        return seeded_chance(purpose, self.secret, self.mixed_seeds)


@dataclass(slots=True)
class Guards:
    """The versions that narrow guards go by, besides the `touched` of each pile and note."""

    earliest: int = 0
    """A guard from before this is stale: the timer has fired since, or touches were not kept."""
    pile_removed: int = 0
    note_removed: int = 0
    note_touched: int = 0
    """When the game's one unnamed note was last set."""


@dataclass(slots=True)
class Game:
    codes: str
    """The game's card codes, one per line. `CardSet` decodes runs of cards with them."""
    sorted_cards: str
    """The first pile's cards, as they lie until a deal starts."""
    stack: str
    """The order that each deal starts in. Empty if deals are shuffled."""
    layout: list[PileSetting]
    """The piles that a new deal goes back to."""
    next_deal: Deal
    piles: dict[str, Pile]
    deal: Deal | None = None
    note: str = ""
    last_event: int = 0
    seed: int | None = None
    notes: dict[str, Note] = field(default_factory=dict)
    deadline: int | None = None
    """When the timer fires, in Unix milliseconds."""
    guards: Guards = field(default_factory=Guards)
    timer_fired: bool = False
    """Whether the timer has fired, and no play has followed."""

    @property
    def sealed(self) -> bool:
        return bool(self.next_deal.seal_key)

    @property
    def first_pile(self) -> Pile:
        return self.piles[self.layout[0].name]

    @property
    def note_audiences(self) -> list[tuple[str, Audience]]:
        return [(name, note.seen_by) for name, note in self.notes.items()]

    def pile(self, name: str) -> Pile:
        if name not in self.piles:
            check_required("the pile's name", name)
            raise Refusal(
                Reason.PILE_NOT_FOUND,
                f"The game has no pile {quote(name)}; get the game to see its piles, "
                "or add this one with set_pile.",
            )
        return self.piles[name]

    def reset_piles(self, version: int) -> None:
        run = card_set(self.codes).run
        self.piles = {
            one.name: Pile(
                one.name, one.seen_by, run(one.starting_codes), one.secret_places, version
            )
            for one in self.layout
        }
        self.first_pile.cards = self.sorted_cards
        self.guards.pile_removed = version
