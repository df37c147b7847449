"""Finding the cards that a play names, without telling the viewer anything new.

A name can only mean a card that the viewer saw before the play. Otherwise a cheat could send a
play that draws a hidden card and then names a guess at it. A wrong guess would be refused and
leave no trace, so the cheat could retry until it was right. This module therefore uses only what
the viewer could see, and the places of cards, which the play itself decides.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from croupier_server.domain.cards.card import JOKERS
from croupier_server.domain.cards.notation import ANY_JOKER, parse_cards
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games.card_set import MAX_CARDS, UNSEEN, CardSet
from croupier_server.domain.games.piles import Pile, Viewer
from croupier_server.domain.limits import MAX_CARDS_IN_REQUEST, check_limit

_PLACES = "".join(map(chr, range(MAX_CARDS)))
_ARRIVED = chr(MAX_CARDS)


@dataclass(slots=True)
class _TrackedPile:
    seen: str
    """The pile before the play, as the viewer saw it, less the cards that names have moved."""
    origins: str
    """For each card now in the pile, its place before the play, as a character."""


class NamedCards:
    """Follows the cards that the viewer saw, as the steps of one play move them."""

    def __init__(self, card_set: CardSet, viewer: Viewer) -> None:
        self._card_set, self._viewer = card_set, viewer
        self._tracked: dict[str, _TrackedPile] = {}
        self._count = 0

    def track(self, pile: Pile) -> None:
        seen = self._card_set.by_code(pile.as_seen_by(self._viewer))
        self._tracked[pile.name] = _TrackedPile(seen, _PLACES[: len(seen)])

    def refresh(self, pile: Pile) -> None:
        """Track a shuffled pile afresh, if the viewer could already name every card in it."""
        tracked = self._tracked.get(pile.name)
        if tracked and tracked.origins and UNSEEN not in tracked.seen:
            self.track(pile)

    def taken(self, pile: Pile, places: Sequence[int]) -> None:
        if (tracked := self._tracked.get(pile.name)) and tracked.origins:
            tracked.origins = without(tracked.origins, places)

    def laid(self, pile: Pile, place: int, count: int) -> None:
        if (tracked := self._tracked.get(pile.name)) and tracked.origins:
            tracked.origins = tracked.origins[:place] + _ARRIVED * count + tracked.origins[place:]

    def forget(self, pile: Pile) -> None:
        """After a shuffle or a random pick, no card of the pile can be named in this play."""
        if tracked := self._tracked.get(pile.name):
            tracked.origins = ""

    def forget_all(self) -> None:
        for tracked in self._tracked.values():
            tracked.origins = ""

    def places(self, pile: Pile, texts: Sequence[str], *, moving: bool) -> list[int]:
        """Where the named cards lie now. Those that are `moving` can't be named again."""
        tracked = self._tracked.get(pile.name) or _TrackedPile("", "")
        seen, places = tracked.seen, []
        # "X1" matches only one joker, so it is found before "joker", which matches either.
        for code in sorted(self._codes(texts), key=lambda code: code is None):
            origin = self._topmost(seen, code)
            called = quote(code or "joker")
            if origin is None:
                raise Refusal(
                    Reason.CARD_NOT_SEEN,
                    f"Before this play the viewer saw no {called} in {quote(pile.name)}, or not "
                    "that many; name the viewer who sees it, or choose the card by its place.",
                )
            if (place := tracked.origins.find(chr(origin))) < 0:
                raise Refusal(
                    Reason.CARD_NOT_SEEN,
                    f"An earlier step moved {called}, or shuffled or picked at random from "
                    f"{quote(pile.name)}; name it before that step, or in another play.",
                )
            seen = seen[:origin] + UNSEEN + seen[origin + 1 :]
            places.append(place)
        if moving:
            tracked.seen = seen
        return places

    def _codes(self, texts: Sequence[str]) -> list[str | None]:
        """The codes that the texts name, with None for a joker that may be either."""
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
