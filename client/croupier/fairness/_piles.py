"""Following every card of a game through its piles, and comparing those that a viewer saw."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from croupier import v1
from croupier.fairness._chance import Chance, deal_chances
from croupier.fairness._pack import agrees_with_itself, starting_codes
from croupier.fairness._replay import Replay, failure
from croupier.fairness._seal import Markers

_VEILED_RANGE = 1024


class _Card(NamedTuple):
    identity: str | int
    """The card's code, or in a sealed deal its marker."""
    face_up: bool = False


class PileReplay(Replay):
    """Follows the piles from their reset. A deal's events can come only after `reveal`."""

    def __init__(self, created: v1.GameCreated, layout: Iterable[v1.PileSetting]) -> None:
        super().__init__()
        self.cards_checked = 0
        self._chances: Iterator[Chance] = iter(())
        self._stack: Sequence[v1.GameCard] = ()
        self._markers = Markers({})
        self._piles: dict[str, list[_Card]] = {pile.name: [] for pile in layout}
        for pile in created.piles:
            if pile.cards:
                self._piles[pile.name] = list(map(_Card, starting_codes(pile)))
        self._secret = b""
        self._first = self._piles[created.piles[0].name] = [_Card(c.code) for c in created.cards]

    def reveal(
        self, secret: bytes, seeds: list[str], stack: Sequence[v1.GameCard], markers: Markers | None
    ) -> None:
        self._secret, self._chances, self._stack = secret, deal_chances(secret, seeds), stack
        if markers:
            self._markers, self._first[:] = markers, map(_Card, range(len(self._first)))

    def _on_pile_set(self, event: v1.PileSet) -> None:
        self._compare(event.cards, self._piles.setdefault(event.pile, []))

    def _on_pile_removed(self, event: v1.PileRemoved) -> None:
        self._require(not self._pile(event.pile), "a pile was removed with cards in it")
        del self._piles[event.pile]

    def _on_pile_shuffled(self, event: v1.PileShuffled) -> None:
        pile = self._pile(event.pile)
        if event.stacked:
            stack = [_Card(card.code) for card in self._stack]
            self._require(sorted(stack) == sorted(pile), "the stack is not the game's cards")
            self._require(all(map(agrees_with_itself, self._stack)), "a card contradicts itself")
            pile[:] = stack
        else:
            pile[:] = _turned(pile, face_up=False)
            next(self._chances).shuffle(pile)
        self._compare(event.cards, pile)

    def _on_cards_moved(self, event: v1.CardsMoved) -> None:
        source, target = self._pile(event.from_pile), self._pile(event.to_pile)
        veil = self._veil(event.veil)
        places = self._places(source, event, veil)
        cards = _turned([source[place] for place in places], event.face_up)
        for place in reversed(places):
            del source[place]
        told = [event.to_place] if event.HasField("to_place") else []
        veiled = [event.veil.to_place] if event.veil.HasField("to_place") else []
        (at,) = self._unveiled(told, veiled, veil) or [len(target) if event.to_bottom else 0]
        self._require(0 <= at <= len(target), "the pile has no such place")
        self._require(not (event.to_bottom and told + veiled), "cards were laid in two places")
        target[at:at] = cards
        self._compare(event.cards, cards, event.face_up)

    def _on_cards_dealt(self, event: v1.CardsDealt) -> None:
        source, shares = self._pile(event.from_pile), event.shares
        size = event.count * len(shares)
        self._require(0 < size <= len(source), "a pile dealt cards that it did not have")
        dealt, source[:] = _turned(source[:size], event.face_up), source[size:]
        for turn, share in enumerate(shares):
            cards = dealt[turn :: len(shares)][::-1]
            self._pile(share.pile)[:0] = cards
            self._compare(share.cards, cards, event.face_up)

    def _on_cards_turned(self, event: v1.CardsTurned) -> None:
        pile = self._pile(event.pile)
        places = self._places(pile, event, self._veil(event.veil))
        cards = _turned([pile[place] for place in places], event.face_up)
        for place, card in zip(places, cards, strict=True):
            pile[place] = card
        self._compare(event.cards, cards, event.face_up)

    def _pile(self, name: str) -> list[_Card]:
        self._require(name in self._piles, "there is no such pile")
        return self._piles[name]

    def _veil(self, veil: v1.Veil) -> Chance:
        self._require(len(veil.nonce) == 16 or not veil.ByteSize(), "a nonce is not 16 bytes")
        return Chance(b"croupier-veil-v1" + veil.nonce, self._secret, ())

    def _unveiled(self, told: Sequence[int], veiled: Sequence[int], veil: Chance) -> list[int]:
        places = [(one - veil.below(_VEILED_RANGE)) % _VEILED_RANGE for one in veiled]
        self._require(all(0 <= one < _VEILED_RANGE for one in veiled), "a veil is out of range")
        agree = not (told and places) or list(told) == places
        self._require(agree, "a veiled place is not the one that the viewer was told")
        return places or list(told)

    def _places(
        self, pile: list[_Card], event: v1.CardsMoved | v1.CardsTurned, veil: Chance
    ) -> list[int]:
        places = self._unveiled(event.places, event.veil.places, veil)
        rising = all(low < high for low, high in pairwise([-1, *places, len(pile)]))
        self._require(rising, "the pile has no such places")
        if event.at_random:
            picked = next(self._chances).pick(len(places), len(pile))
            self._require(places == picked, "the random pick is not the one that was committed")
        return places

    def _compare(
        self, seen: Sequence[v1.GameCard], expected: list[_Card], public: bool = False
    ) -> None:
        if not seen and not public:
            return
        self._require(len(seen) == len(expected), "the wrong number of cards is shown")
        for card, (identity, face_up) in zip(seen, expected, strict=True):
            is_marker = isinstance(identity, int)
            code = self._markers.code_of(int(identity), card.code) if is_marker else identity
            self._require(code is not None, f"nothing opens the {card.code!r} that is shown")
            if card.code != code:
                raise failure(f"Event {self.number} shows {card.code!r}, but {code!r} lay there.")
            self._require(agrees_with_itself(card), "a card contradicts itself")
            self._require(card.face_up == face_up, "a card is the wrong way up")
        self.cards_checked += len(seen)


def _turned(cards: list[_Card], face_up: bool) -> list[_Card]:
    return [_Card(card.identity, face_up) for card in cards]
