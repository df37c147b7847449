"""Replaying one viewer's events of a game against its commitments."""

from dataclasses import dataclass, field

from croupier import v1
from croupier.fairness._chance import deal_chances
from croupier.fairness._piles import PileReplay, agrees_with_itself
from croupier.fairness._replay import Replay

_CARD_EVENTS = ("pile_shuffled", "cards_moved", "cards_dealt", "cards_turned")


@dataclass(frozen=True, slots=True)
class DealReport:
    """What a history shows of one deal."""

    number: int
    commitment: str
    verified: bool
    """True once the deal's secret is revealed and every card shown and random pick matches it."""
    cards: int
    """How many times a card was shown to this viewer and found right."""
    seeds: tuple[str, ...]
    stacked: bool
    started: bool
    withheld: bool
    """The deal ended without revealing its secret, so it can never be verified."""


@dataclass(slots=True)
class _Deal:
    commitment: str
    seeds: list[str] = field(default_factory=list)
    started: bool = False
    verified: bool = False
    withheld: bool = False
    cards: int = 0


class GameReplay(Replay):
    """Checks a game's events. A deal's card events are kept until its secret is revealed."""

    def __init__(self) -> None:
        super().__init__()
        self._created = v1.GameCreated()
        self._deals: list[_Deal] = []
        self._under_way: _Deal | None = None
        self._unchecked_events: list[v1.GameEvent] = []
        self._opened = False
        """Whether the deal under way has had its first shuffle."""
        self._allowed_next: tuple[str, ...] | None = None
        """The only kinds of event that may come next."""

    def take(self, event: v1.GameEvent) -> None:
        self._check_is_next(event, "game_created")
        kind = event.WhichOneof("kind")
        if kind is None:
            return
        allowed, self._allowed_next = self._allowed_next, None
        self._require(allowed is None or kind in allowed, "the events are out of order")
        self._require(kind != "deal_committed" or bool(allowed), "a deal was committed out of turn")
        self.handle(event)
        if self._under_way and (kind in _CARD_EVENTS or kind == "pile_set"):
            self._unchecked_events.append(event)
        elif kind == "pile_set":
            self._piles.handle(event)
        else:
            self._require(kind not in _CARD_EVENTS, "cards were played outside a deal")

    def reports(self) -> list[DealReport]:
        return [
            DealReport(
                number,
                deal.commitment,
                deal.verified,
                deal.cards,
                tuple(deal.seeds),
                self._created.stacked,
                deal.started,
                deal.withheld,
            )
            for number, deal in enumerate(self._deals, start=1)
        ]

    def _on_game_created(self, created: v1.GameCreated) -> None:
        self._require(bool(created.piles and created.cards), "the game has no piles or no cards")
        self._require(all(map(agrees_with_itself, created.cards)), "a card contradicts itself")
        self._created, self._piles = created, PileReplay(created)
        self._allowed_next = ("deal_committed",)

    def _on_game_deleted(self, deleted: v1.GameDeleted) -> None:
        self._require(not self._under_way, "the last deal never ended")
        self._allowed_next = ()

    def _on_deal_committed(self, committed: v1.DealCommitted) -> None:
        self._require(committed.deal_number == len(self._deals) + 1, "a deal was skipped")
        self._deals.append(_Deal(committed.commitment))
        self._allowed_next = ("pile_shuffled",) if self._under_way else None

    def _on_deal_seeded(self, seeded: v1.DealSeeded) -> None:
        self._next_deal(seeded.deal_number).seeds.append(seeded.seed)

    def _on_deal_started(self, started: v1.DealStarted) -> None:
        deal = self._next_deal(started.deal_number)
        self._require(not self._under_way, "the deal before never ended")
        self._require(started.commitment == deal.commitment, "the commitment changed")
        self._require(list(started.seeds) == deal.seeds, "the seeds are not those that were given")
        deal.started, self._under_way, self._opened = True, deal, False
        self._allowed_next = ("deal_committed",)

    def _on_pile_shuffled(self, shuffled: v1.PileShuffled) -> None:
        opening, self._opened = not self._opened, True
        is_first_pile = shuffled.pile == self._created.piles[0].name
        self._require(is_first_pile or not opening, "the deal did not start with the first pile")
        declared = opening and self._created.stacked
        self._require(shuffled.stacked == declared, "the stack is not as it was declared")

    def _on_deal_ended(self, ended: v1.DealEnded) -> None:
        deal = self._under_way
        if deal is None or ended.deal_number != len(self._deals) - 1:
            raise self._wrong(f"deal {ended.deal_number} is not the one under way")
        if ended.secret:
            self._check_cards(deal, ended)
        deal.verified, deal.withheld = bool(ended.secret), not ended.secret
        self._under_way, self._unchecked_events = None, []
        self._allowed_next = ("piles_reset", "game_deleted")

    def _on_piles_reset(self, reset: v1.PilesReset) -> None:
        self._require(not self._under_way, "the piles were reset in mid-deal")
        self._piles = PileReplay(self._created)

    def _check_cards(self, deal: _Deal, ended: v1.DealEnded) -> None:
        try:
            secret = bytes.fromhex(ended.secret)
        except ValueError:
            raise self._wrong("the secret is not in hex") from None
        self._check_secret(secret, deal.commitment)
        self._require(bool(ended.stack) == self._created.stacked, "the stack was not declared")
        self._piles.chances, self._piles.stack = deal_chances(secret, deal.seeds), ended.stack
        for event in self._unchecked_events:
            self._piles.handle(event)
        deal.cards = self._piles.cards_checked

    def _next_deal(self, number: int) -> _Deal:
        self._require(number == len(self._deals), f"deal {number} is not the one that is waiting")
        return self._deals[-1]
