"""Finding the cards that a play names, without telling the viewer anything new.

A name means a card that the viewer saw before the play. If it could mean one that the play itself
brought into view, a play could draw a card, guess it, and be refused without trace until the guess
was right. So all that is here works from the viewer's own view, and from places, which are public.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from croupier_server.domain.cards.card import JOKERS
from croupier_server.domain.cards.notation import ANY_JOKER, parse_cards
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games.card_set import MAX_CARDS, UNSEEN, CardSet, turned
from croupier_server.domain.games.game import Pile
from croupier_server.domain.limits import MAX_CARDS_IN_REQUEST, check_limit

_PLACES = "".join(map(chr, range(MAX_CARDS)))
_ARRIVED = chr(MAX_CARDS)


@dataclass(slots=True)
class _Trail:
    seen: str
    """The pile before the play, as the viewer saw it, less the cards that names have moved."""
    origins: str
    """For each card now in the pile, the place that it had then, as a character."""


class Names:
    def __init__(self, card_set: CardSet, viewer: str) -> None:
        self._card_set, self._viewer = card_set, viewer
        self._trails: dict[str, _Trail] = {}
        self._count = 0

    def look_at(self, pile: Pile) -> None:
        seen = turned(pile.as_seen_by(self._viewer), face_up=False)
        self._trails[pile.name] = _Trail(seen, _PLACES[: len(seen)])

    def look_again(self, pile: Pile) -> None:
        """The pile is in a new order. This is for a viewer who could already name all of it."""
        trail = self._trails.get(pile.name)
        if trail and trail.origins and UNSEEN not in trail.seen:
            self.look_at(pile)

    def taken(self, pile: Pile, places: Sequence[int]) -> None:
        if (trail := self._trails.get(pile.name)) and trail.origins:
            trail.origins = without(trail.origins, places)

    def laid_on_top(self, pile: Pile, count: int) -> None:
        if (trail := self._trails.get(pile.name)) and trail.origins:
            trail.origins = _ARRIVED * count + trail.origins

    def lose(self, pile: Pile) -> None:
        """Chance has been at this pile, so none of its cards can be named any more."""
        if trail := self._trails.get(pile.name):
            trail.origins = ""

    def lose_all(self) -> None:
        for trail in self._trails.values():
            trail.origins = ""

    def places(self, pile: Pile, texts: Sequence[str], *, moving: bool) -> list[int]:
        """Where the named cards lie now. Those that are `moving` can't be named again."""
        trail = self._trails.get(pile.name) or _Trail("", "")
        seen, places = trail.seen, []
        # "X1" needs that very joker, so it chooses before "joker" does.
        for code in sorted(self._codes(texts), key=lambda code: code is None):
            origin = self._topmost(seen, code)
            called = quote(code or "joker")
            if origin is None:
                raise Refusal(
                    Reason.CARD_NOT_SEEN,
                    f"Before this play the viewer saw no {called} in {quote(pile.name)}, or not "
                    "that many; name the viewer who sees it, or choose the card by its place.",
                )
            if (place := trail.origins.find(chr(origin))) < 0:
                raise Refusal(
                    Reason.CARD_NOT_SEEN,
                    f"An earlier step moved {called}, or shuffled or picked at random from "
                    f"{quote(pile.name)}; name it before that step, or in another play.",
                )
            seen = seen[:origin] + UNSEEN + seen[origin + 1 :]
            places.append(place)
        if moving:
            trail.seen = seen
        return places

    def _codes(self, texts: Sequence[str]) -> list[str | None]:
        """None stands for either joker."""
        codes: list[str | None] = []
        for text in texts:
            read = [text] if text in self._card_set.characters else self._parse(text)
            self._count += len(read)
            check_limit("cards named in a play", self._count, MAX_CARDS_IN_REQUEST)
            codes += read
        return codes

    def _parse(self, text: str) -> list[str | None]:
        try:
            codes = parse_cards(text, jokers=True)
        except Refusal as refusal:
            if refusal.reason is not Reason.INVALID_CARD or not self._card_set.has_labels:
                raise
            raise Refusal(
                Reason.INVALID_CARD,
                f"{quote(text)} is neither a card nor one of this game's labels; "
                "give each label by itself, exactly as it was created.",
            ) from None
        if not codes:
            raise Refusal(
                Reason.INVALID_CARD,
                "A card's name is empty; choose a card that the viewer can't see by its place.",
            )
        return [None if code == ANY_JOKER else code for code in codes]

    def _topmost(self, seen: str, code: str | None) -> int | None:
        characters = map(self._card_set.characters.get, [code] if code else JOKERS)
        return min((seen.index(one) for one in characters if one and one in seen), default=None)


def without(cards: str, places: Sequence[int]) -> str:
    """What is left of a run when these places, in rising order, are taken out."""
    if places and places[-1] - places[0] == len(places) - 1:
        return cards[: places[0]] + cards[places[-1] + 1 :]
    gaps = zip([-1, *places], [*places, len(cards)], strict=True)
    return "".join([cards[after + 1 : before] for after, before in gaps])
