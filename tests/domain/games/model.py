"""A game in the plainest terms: lists of cards that each have an identity."""

import copy
from dataclasses import dataclass

from croupier.fairness._chance import deal_chances

UNSEEN = ("", False)


class Refused(Exception):
    pass


@dataclass(eq=False)
class Card:
    code: str
    face_up: bool = False


def sees(audience, viewer):
    return audience.everyone or viewer in audience.players


class Model:
    """`secrets` gives each deal's secret and seeds, by number. Any will do for a refused play."""

    def __init__(self, created, stack=(), secrets=None):
        self.created, self.stack, self.secrets = created, stack, secrets or {}
        self.deals, self.chances_used, self.shown = 0, None, set()
        self.reset()

    def reset(self):
        self.audiences = {pile.name: pile.seen_by for pile in self.created.piles}
        self.piles = {name: [] for name in self.audiences}
        self.first = self.created.piles[0].name
        self.piles[self.first] = [Card(card.code) for card in self.created.cards]
        self.chances_used = None

    def visible(self, name, viewer):
        everything = sees(self.audiences[name], viewer)
        return [card for card in self.piles[name] if card.face_up or everything]

    def view(self, viewer):
        return {
            name: [
                (card.code, card.face_up)
                if card.face_up or sees(self.audiences[name], viewer)
                else UNSEEN
                for card in cards
            ]
            for name, cards in self.piles.items()
        }

    def after(self, steps, viewer, onlooker=""):
        """A new model, whose `shown` has every code that the onlooker saw along the way."""
        new = copy.copy(self)
        new.audiences, new.shown = dict(self.audiences), set()
        new.piles = {name: list(map(copy.copy, cards)) for name, cards in self.piles.items()}
        new.nameable = {name: new.visible(name, viewer) for name in new.piles}
        new.disturbed, new.viewer = set(), viewer
        for step in steps:
            kind = step.WhichOneof("kind")
            opening = new.chances_used is None and kind not in ("set_pile", "new_deal")
            if opening:
                new.start()
            getattr(new, kind)(getattr(step, kind))
            if opening:
                new.disturbed.update(new.nameable[new.first])
            new.shown |= {card.code for name in new.piles for card in new.visible(name, onlooker)}
        return new

    def start(self):
        self.deals, self.chances_used = self.deals + 1, 0
        pile = self.piles[self.first]
        if self.stack:
            spare = list(pile)
            for place, code in enumerate(self.stack):
                pile[place] = next(card for card in spare if card.code == code)
                spare.remove(pile[place])
        else:
            self.chance().shuffle(pile)
        could_name = self.nameable[self.first]
        self.nameable[self.first] = [
            card for card in self.visible(self.first, self.viewer) if card in could_name
        ]

    def chance(self):
        chances = deal_chances(*self.secrets.get(self.deals, (bytes(32), [])))
        self.chances_used += 1
        return [next(chances) for _ in range(self.chances_used)][-1]

    def pile(self, name):
        if name not in self.piles:
            raise Refused("PILE_NOT_FOUND")
        return self.piles[name]

    def choose(self, name, choice, moving):
        pile, kind = self.pile(name), choice.WhichOneof("kind")
        if kind == "all_but":
            return pile[choice.all_but :]
        if kind == "named":
            chosen = self.named(name, choice.named.cards, moving)
            return [card for card in pile if card in chosen]
        needed = max(choice.at.places) + 1 if kind == "at" else getattr(choice, kind)
        if needed > len(pile):
            raise Refused("NOT_ENOUGH_CARDS")
        if kind == "at_random":
            self.disturbed.update(pile)
            return [pile[place] for place in self.chance().pick(needed, len(pile))]
        if kind == "at":
            return [card for place, card in enumerate(pile) if place in choice.at.places]
        return pile[:needed] if kind == "top" else pile[-needed:]

    def named(self, name, codes, moving):
        left, chosen = list(self.nameable.get(name, [])), []
        for code in codes:
            card = next((card for card in left if card.code == code), None)
            if card is None or card in self.disturbed:
                raise Refused("CARD_NOT_SEEN")
            left.remove(card)
            chosen.append(card)
        if moving:
            self.nameable[name] = left
        return chosen

    def lift(self, name, card, face_up):
        self.piles[name].remove(card)
        self.disturbed.add(card)
        card.face_up = face_up
        return card

    def move(self, step):
        _, target = self.pile(step.from_pile), self.pile(step.to_pile)
        chosen = self.choose(step.from_pile, step.choice, moving=True)
        cards = [self.lift(step.from_pile, card, step.face_up) for card in chosen]
        target[:] = target + cards if step.to_bottom else cards + target

    def deal(self, step):
        source, targets = self.pile(step.from_pile), list(map(self.pile, step.to_piles))
        if step.count * len(targets) > len(source):
            raise Refused("NOT_ENOUGH_CARDS")
        for target in targets * step.count:
            target.insert(0, self.lift(step.from_pile, source[0], step.face_up))

    def shuffle(self, step):
        pile = self.pile(step.pile)
        self.chance().shuffle(pile)
        self.disturbed.update(pile)
        for card in pile:
            card.face_up = False

    def turn(self, step):
        for card in self.choose(step.pile, step.choice, moving=False):
            card.face_up = not step.face_down

    def set_pile(self, step):
        self.piles.setdefault(step.name, [])
        self.audiences[step.name] = step.seen_by

    def new_deal(self, step):
        self.disturbed.update(card for cards in self.nameable.values() for card in cards)
        self.reset()


def faces(view):
    """A view's piles, as the model gives them."""
    return {pile.name: [(card.code, card.face_up) for card in pile.cards] for pile in view.piles}
