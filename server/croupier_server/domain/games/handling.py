"""The steps that handle cards: moving, dealing, turning and shuffling them."""

from collections.abc import Sequence

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games import deals, events, steps, veils
from croupier_server.domain.games.card_set import MAX_CARDS, turned
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.names import NamedCards, without
from croupier_server.domain.games.piles import Pile, Viewer
from croupier_server.domain.limits import check_range


class CardHandler:
    def __init__(self, change: GameChange, names: NamedCards, viewer: Viewer) -> None:
        self._change, self._game, self._names, self._viewer = change, change.game, names, viewer

    def make(self, step: steps.CardStep) -> None:
        match step:
            case steps.MoveCards():
                self._move(step)
            case steps.DealRound():
                self._deal(step)
            case steps.Turn():
                self._turn(step)
            case steps.Shuffle():
                pile = self._change.touch(step.pile)
                deals.shuffle(self._change, pile)
                self._names.forget(pile)

    def _move(self, step: steps.MoveCards) -> None:
        change = self._change
        source, target = change.touch(step.from_pile), change.touch(step.to_pile)
        _check_may_lie(target, step.face_up)
        places = self._choose(source, step.choice, moving=True)
        source_hid = _is_secret(step.choice, source)
        target_hid = step.to_place is not None and target.hides_places
        cards = turned(self._take(source, places), step.face_up)
        self._lay(target, cards, place := self._place_to_lay(target, step))
        left, laid = self._told(source, step.choice, places) if source_hid else None, None
        if target_hid and target.hides_places:
            laid = veils.told(target, [place], self._viewer)
        moved = events.CardsMoved(
            source.name,
            target.name,
            [] if left else places,
            isinstance(step.choice, steps.AtRandom),
            step.to_bottom,
            step.face_up,
            change.show(target, cards, step.face_up),
            None if laid else step.to_place,
            veils.veil(change, left, laid),
        )
        change.record(moved, source.name, places=len(places))

    def _deal(self, step: steps.DealRound) -> None:
        source, *targets = map(self._change.touch, [step.from_pile, *step.to_piles])
        if not targets or len({source.name, *step.to_piles}) <= len(targets):
            raise Refusal(Reason.INVALID_REQUEST, "Deal to one or more other piles, each once.")
        check_range("count", step.count, 1, MAX_CARDS)
        _check_has(source, step.count * len(targets))
        cards = turned(self._take(source, range(step.count * len(targets))), step.face_up)
        shares = []
        for turn, target in enumerate(targets):
            share = cards[turn :: len(targets)][::-1]
            _check_may_lie(target, step.face_up)
            self._lay(target, share, 0)
            shown = self._change.show(target, share, step.face_up)
            shares.append(events.DealtShare(target.name, shown))
        dealt = events.CardsDealt(source.name, step.count, step.face_up, shares)
        self._change.record(dealt, source.name)

    def _turn(self, step: steps.Turn) -> None:
        pile = self._change.touch(step.pile)
        _check_may_lie(pile, step.face_up)
        places, cards = self._choose(pile, step.choice, moving=False), list(pile.cards)
        chosen = turned("".join([cards[place] for place in places]), step.face_up)
        hid = _is_secret(step.choice, pile)
        for place, card in zip(places, chosen, strict=True):
            cards[place] = card
        pile.cards = "".join(cards)
        at_random = isinstance(step.choice, steps.AtRandom)
        shown = self._change.show(pile, chosen, step.face_up)
        veil = veils.veil(self._change, self._told(pile, step.choice, places) if hid else None)
        public = [] if veil else places
        event = events.CardsTurned(pile.name, public, at_random, step.face_up, shown, veil)
        self._change.record(event, places=len(places))

    def _place_to_lay(self, pile: Pile, step: steps.MoveCards) -> int:
        if step.to_place is None:
            return len(pile.cards) if step.to_bottom else 0
        if step.to_bottom:
            raise Refusal(Reason.INVALID_REQUEST, "Give either to_bottom or to_place.")
        check_range("to_place", step.to_place, 0, MAX_CARDS)
        _check_has(pile, step.to_place)
        return step.to_place

    def _told(self, pile: Pile, choice: steps.Choice, places: list[int]) -> veils.Told | None:
        """Who is told places that were secret before the step, if they still are after it."""
        if not pile.hides_places:
            return None
        return veils.told(pile, places, self._viewer if isinstance(choice, steps.At) else "")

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

    def _lay(self, pile: Pile, cards: str, place: int) -> None:
        pile.cards = pile.cards[:place] + cards + pile.cards[place:]
        self._names.laid(pile, place, len(cards))


def _is_secret(choice: steps.Choice, pile: Pile) -> bool:
    """Whether the pile as it lies would hide the chosen places. It never hides a count."""
    return isinstance(choice, steps.Named | steps.At | steps.AtRandom) and pile.hides_places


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


def _check_may_lie(pile: Pile, face_up: bool) -> None:
    if face_up and pile.secret_places:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"A face-up card would give away the secret places of {quote(pile.name)}; "
            "show it in another pile.",
        )
