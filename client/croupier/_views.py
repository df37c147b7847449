"""Keeping a game's view up to date from its events, with no call to the server."""

from collections.abc import Iterable, Sequence
from typing import Any

from croupier import v1
from croupier._requests import wrong_type
from croupier.errors import InvalidArgumentError
from croupier.fairness._pack import game_card, starting_codes


def apply_event(
    view: v1.Game,
    event: v1.GameEvent,
    *,
    created: v1.GameEvent,
    viewer: str = "",
    house: bool = False,
) -> None:
    """Change a viewer's `view` of a game, in place, to how it is after their next event.

    Start from `game.get(viewer=...)` and watch after its `last_event`, or from an empty `v1.Game`
    and the first event. `created` is that first event, which says where a new deal puts the cards.
    An event that the view has had already is skipped. For the house's view, set `house`.
    """
    if not (isinstance(created, v1.GameEvent) and created.HasField("game_created")):
        raise wrong_type("created", "the game's first event", created)
    if house and viewer:
        raise InvalidArgumentError("Give a viewer or house, not both.", "INVALID_REQUEST")
    if event.number > view.last_event + 1:
        why = f"The view needs event {view.last_event + 1} next, not event {event.number}."
        raise InvalidArgumentError(why, "INVALID_REQUEST")
    if event.number > view.last_event:
        kind = event.WhichOneof("kind")
        if update := getattr(_Update(view, created.game_created, viewer, house), str(kind), None):
            update(getattr(event, str(kind)))
        view.last_event = event.number


class _Update:
    """Each public method applies the kind of event that has its name."""

    def __init__(self, view: v1.Game, created: v1.GameCreated, viewer: str, house: bool) -> None:
        self._view, self._created, self._viewer, self._house = view, created, viewer, house

    def game_created(self, event: v1.GameCreated) -> None:
        view = self._view
        view.version, view.stacked = 1, event.stacked
        view.sealed, view.caller_seeded = event.sealed, event.caller_seeded
        self.piles_reset(v1.PilesReset())

    def deal_committed(self, event: v1.DealCommitted) -> None:
        committed = v1.Deal(number=event.deal_number, commitment=event.commitment)
        self._view.next_deal.CopyFrom(committed)

    def seed_pledged(self, event: v1.SeedPledged) -> None:
        self._view.next_deal.pledges.add(player_id=event.player_id, pledge=event.pledge)

    def seeds_closed(self, event: v1.SeedsClosed) -> None:
        closed = v1.Deal(seeds_closed=True, plan=event.plan, planned_piles=event.planned_piles)
        self._view.next_deal.MergeFrom(closed)

    def deal_seeded(self, event: v1.DealSeeded) -> None:
        self._view.version = event.version
        self._view.next_deal.seeds.append(event.seed)
        for pledge in self._view.next_deal.pledges:
            pledge.revealed |= pledge.player_id == event.player_id

    def deal_started(self, event: v1.DealStarted) -> None:
        self._view.deal.CopyFrom(self._view.next_deal)

    def deal_ended(self, event: v1.DealEnded) -> None:
        self._view.ClearField("deal")

    def deals_abandoned(self, event: v1.DealsAbandoned) -> None:
        self._view.version, deal = event.version, self._view.deal
        if self._view.HasField("deal"):
            deal.CopyFrom(v1.Deal(number=deal.number, commitment=deal.commitment, abandoned=True))

    def piles_reset(self, event: v1.PilesReset) -> None:
        del self._view.piles[:]
        for setting in event.piles or self._created.piles:
            pile = self._view.piles.add(name=setting.name, secret_places=setting.secret_places)
            _set_audience(pile, setting.seen_by)
            self._put_back(pile)

    def pile_set(self, event: v1.PileSet) -> None:
        pile = _named(self._view.piles, event.pile) or self._view.piles.add(name=event.pile)
        pile.secret_places = event.secret_places
        _set_audience(pile, event.seen_by)
        if not self._view.HasField("deal"):
            self._put_back(pile)
        else:
            _fill(pile, event.cards or [c if c.face_up else v1.GameCard() for c in pile.cards])

    def pile_removed(self, event: v1.PileRemoved) -> None:
        self._view.piles.remove(self._pile(event.pile))

    def pile_shuffled(self, event: v1.PileShuffled) -> None:
        pile = self._pile(event.pile)
        _fill(pile, _or_unseen(event.cards, pile.size))

    def cards_moved(self, event: v1.CardsMoved) -> None:
        """A viewer who is not told a place sees no card of that pile, so any place will do."""
        source, target = self._pile(event.from_pile), self._pile(event.to_pile)
        places = set(event.places or range(len(event.veil.places)))
        _fill(source, [card for place, card in enumerate(source.cards) if place not in places])
        at, lying = target.size if event.to_bottom else event.to_place, list(target.cards)
        _fill(target, [*lying[:at], *_or_unseen(event.cards, len(places)), *lying[at:]])

    def cards_dealt(self, event: v1.CardsDealt) -> None:
        source = self._pile(event.from_pile)
        _fill(source, source.cards[event.count * len(event.shares) :])
        for share in event.shares:
            pile = self._pile(share.pile)
            _fill(pile, [*_or_unseen(share.cards, event.count), *pile.cards])

    def cards_turned(self, event: v1.CardsTurned) -> None:
        pile = self._pile(event.pile)
        cards = _or_unseen(event.cards, len(event.places))
        for place, card in zip(event.places, cards, strict=False):
            pile.cards[place].CopyFrom(card)

    def note_set(self, event: v1.NoteSet) -> None:
        note = _named(self._view.notes, event.name) or self._view.notes.add(name=event.name)
        note.text = event.text
        _set_audience(note, event.seen_by)

    def note_removed(self, event: v1.NoteRemoved) -> None:
        self._view.notes.remove(_named(self._view.notes, event.name))

    def timer_set(self, event: v1.TimerSet) -> None:
        self._view.ClearField("deadline")
        if event.HasField("deadline"):
            self._view.deadline.CopyFrom(event.deadline)

    def timer_fired(self, event: v1.TimerFired) -> None:
        self._view.ClearField("deadline")
        self._view.version, self._view.timer_fired = event.version, True

    def play_ended(self, event: v1.PlayEnded) -> None:
        self._view.version, self._view.timer_fired = event.version, False
        if event.HasField("note"):
            self._view.note = event.note

    def _pile(self, name: str) -> v1.Pile:
        pile: v1.Pile | None = _named(self._view.piles, name)
        if pile is None:
            why = f"The view has no pile {name!r}; give the events of the game that it shows."
            raise InvalidArgumentError(why, "INVALID_REQUEST")
        return pile

    def _put_back(self, pile: v1.Pile) -> None:
        """Give a pile the cards that it has between deals, which are public."""
        setting = _named(self._created.piles, pile.name) or v1.PileSetting()
        cards = list(map(game_card, starting_codes(setting)))
        if pile.name == self._created.piles[0].name:
            cards = list(self._created.cards)
        players = pile.seen_by.players
        is_seen = pile.seen_by.everyone or (players if self._house else self._viewer in players)
        _fill(pile, _or_unseen(cards if is_seen else (), len(cards)))


def _named(items: Iterable[Any], name: str) -> Any:
    return next((item for item in items if item.name == name), None)


def _set_audience(message: v1.Pile | v1.Note, seen_by: v1.Audience) -> None:
    message.ClearField("seen_by")
    if seen_by.everyone or seen_by.players:
        message.seen_by.CopyFrom(seen_by)


def _fill(pile: v1.Pile, cards: Sequence[v1.GameCard]) -> None:
    """The pile's own cards may be among these, so they are copied before it is emptied."""
    filled = v1.Pile(cards=cards)
    pile.ClearField("cards")
    pile.cards.extend(filled.cards)
    pile.size = len(pile.cards)


def _or_unseen(cards: Sequence[v1.GameCard], count: int) -> Sequence[v1.GameCard]:
    return cards or [v1.GameCard()] * count
