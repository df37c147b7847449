"""Making a play, one step after another.

A refusal may leave the game half changed; the store then keeps none of it. Whether a step is
refused depends only on sizes, places and what the viewer could already see.
"""

from collections.abc import Sequence

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games import deals, events, seeding, steps
from croupier_server.domain.games.card_set import MAX_CARDS, turned
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.game import Pile, PileSetting, check_layout
from croupier_server.domain.games.names import NamedCards, without
from croupier_server.domain.limits import check_limit, check_range

MAX_STEPS = 100
MAX_NOTE_BYTES = 4 * 1024


def make_play(
    change: GameChange, play: Sequence[steps.Step], viewer: str, note: str | None
) -> None:
    if note is not None:
        check_limit("bytes in a note", len(note.encode()), MAX_NOTE_BYTES)
        change.game.note = note
    elif not play:
        raise Refusal(Reason.INVALID_REQUEST, "Give at least one step, or a note.")
    making = _Play(change, viewer, play)
    for index, step in enumerate(play):
        try:
            making.make(step)
        except Refusal as refusal:
            raise Refusal(refusal.reason, f"In steps[{index}]: {refusal}") from None
    if change.events or note is not None:  # Closing a closed list of pledges changes nothing.
        change.record(events.PlayEnded(change.version, note), note or "")


class _Play:
    def __init__(self, change: GameChange, viewer: str, play: Sequence[steps.Step]) -> None:
        self._change, self._game = change, change.game
        self._names = NamedCards(change.card_set, viewer)
        for step in play:
            if isinstance(step, steps.MoveCards | steps.Turn) and isinstance(
                step.choice, steps.Named
            ):
                name = step.from_pile if isinstance(step, steps.MoveCards) else step.pile
                if name in self._game.piles:
                    self._names.track(self._game.piles[name])

    def make(self, step: steps.Step) -> None:
        if self._game.deal or not isinstance(step, steps.CardStep):
            self._apply(step)
            return
        # This step starts a deal, which shuffles the first pile. If the viewer sees that pile, this
        # step may still name its cards. Later steps may not, as after any other shuffle.
        deals.start_deal(self._change)
        self._names.refresh(self._game.first_pile)
        self._apply(step)
        self._names.forget(self._game.first_pile)

    def _apply(self, step: steps.Step) -> None:
        match step:
            case steps.MoveCards():
                self._move(step)
            case steps.DealRound():
                self._deal(step)
            case steps.Turn():
                self._turn(step)
            case steps.Shuffle():
                pile = self._game.pile(step.pile)
                deals.shuffle(self._change, pile)
                self._names.forget(pile)
            case PileSetting():
                self._set_pile(step)
            case steps.NewDeal():
                deals.end_deal(self._change, reveal=step.reveal)
                self._game.reset_piles()
                self._names.forget_all()
                self._change.record(events.PilesReset())
            case steps.CloseSeeds():
                seeding.close_seeds(self._change)

    def _move(self, step: steps.MoveCards) -> None:
        source, target = self._game.pile(step.from_pile), self._game.pile(step.to_pile)
        places = self._choose(source, step.choice, moving=True)
        cards = turned(self._take(source, places), step.face_up)
        self._lay(target, cards, to_bottom=step.to_bottom)
        at_random = isinstance(step.choice, steps.AtRandom)
        shown = self._change.show(target, cards, step.face_up)
        moved = events.CardsMoved(
            source.name, target.name, places, at_random, step.to_bottom, step.face_up, shown
        )
        self._change.record(moved, source.name, places=len(places))

    def _deal(self, step: steps.DealRound) -> None:
        source, targets = self._game.pile(step.from_pile), list(map(self._game.pile, step.to_piles))
        if not targets or len({source.name, *step.to_piles}) <= len(targets):
            raise Refusal(Reason.INVALID_REQUEST, "Deal to one or more other piles, each once.")
        check_range("count", step.count, 1, MAX_CARDS)
        _check_has(source, step.count * len(targets))
        cards = turned(self._take(source, range(step.count * len(targets))), step.face_up)
        shares = []
        for turn, target in enumerate(targets):
            share = cards[turn :: len(targets)][::-1]
            self._lay(target, share)
            shown = self._change.show(target, share, step.face_up)
            shares.append(events.DealtShare(target.name, shown))
        dealt = events.CardsDealt(source.name, step.count, step.face_up, shares)
        self._change.record(dealt, source.name)

    def _turn(self, step: steps.Turn) -> None:
        pile = self._game.pile(step.pile)
        places, cards = self._choose(pile, step.choice, moving=False), list(pile.cards)
        chosen = turned("".join([cards[place] for place in places]), step.face_up)
        for place, card in zip(places, chosen, strict=True):
            cards[place] = card
        pile.cards = "".join(cards)
        at_random = isinstance(step.choice, steps.AtRandom)
        shown = self._change.show(pile, chosen, step.face_up)
        event = events.CardsTurned(pile.name, places, at_random, step.face_up, shown)
        self._change.record(event, places=len(places))

    def _set_pile(self, step: PileSetting) -> None:
        step.check()
        pile = self._game.piles.setdefault(step.name, Pile(step.name, step.seen_by))
        pile.seen_by = step.seen_by
        check_layout(self._game.piles.values())
        event = events.PileSet(pile.name, pile.seen_by, self._change.show(pile, pile.cards))
        self._change.record(event, *pile.seen_by.players)

    def _choose(self, pile: Pile, choice: steps.Choice, *, moving: bool) -> list[int]:
        """The places of the chosen cards, in rising order."""
        size = len(pile.cards)
        match choice:
            case steps.Top(count):
                return list(range(_counted(pile, count)))
            case steps.Bottom(count):
                return list(range(size - _counted(pile, count), size))
            case steps.AllBut(count):
                check_range("all_but", count, 0, MAX_CARDS)
                return list(range(count, size))
            case steps.AtRandom(count):
                assert self._game.deal
                self._names.forget(pile)
                return sorted(self._game.deal.next_chance().picked(_counted(pile, count), size))
            case steps.Named(texts):
                places = sorted(self._names.places(pile, texts, moving=moving))
            case steps.At(given):
                places = sorted(given)
        if not places or places[0] < 0 or len(set(places)) < len(places):
            raise Refusal(
                Reason.INVALID_REQUEST,
                "Choose at least one card, and give any place once, counting from 0 at the top.",
            )
        _check_has(pile, places[-1] + 1)
        return places

    def _take(self, pile: Pile, places: Sequence[int]) -> str:
        cards, pile.cards = pile.cards, without(pile.cards, places)
        self._names.taken(pile, places)
        return "".join([cards[place] for place in places])

    def _lay(self, pile: Pile, cards: str, *, to_bottom: bool = False) -> None:
        pile.cards = pile.cards + cards if to_bottom else cards + pile.cards
        if not to_bottom:
            self._names.laid_on_top(pile, len(cards))


def _counted(pile: Pile, count: int) -> int:
    check_range("count", count, 1, MAX_CARDS)
    _check_has(pile, count)
    return count


def _check_has(pile: Pile, count: int) -> None:
    if count > len(pile.cards):
        raise Refusal(
            Reason.NOT_ENOUGH_CARDS,
            f"That needs {count:,} in {quote(pile.name)}, which has {len(pile.cards):,}; "
            "choose fewer cards or a higher place, or move more there first.",
        )
