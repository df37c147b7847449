"""A game in the plainest terms: lists of cards that each have an identity."""

import copy
from dataclasses import dataclass

from croupier.fairness._chance import deal_chances
from tests.domain.games.random_steps import HOUSE, VIEWERS

UNSEEN = ("", False)


class Refused(Exception):
    pass


@dataclass(eq=False)
class Card:
    code: str
    face_up: bool = False
    number: int = 0


def sees(audience, viewer):
    players = audience.players
    return audience.everyone or viewer in players or (viewer is HOUSE and bool(players))


class Model:
    """`secrets` gives each deal's secret and seeds, by number. Any will do for a refused play.

    In a sealed game, `seals` gives each deal's card for each marker. `strict` names the
    piles that asked for secret places, which events do not tell from those that got them anyway.
    """

    def __init__(self, created, stack=(), secrets=None, seals=None, strict=()):
        self.created, self.stack, self.secrets = created, stack, secrets or {}
        self.seals, self.layout = seals or {}, {pile.name: pile for pile in created.piles}
        self.lasting_strict = set(strict)
        self.deals, self.chances_used, self.shown = 0, None, set()
        self.seen = set()
        """Each deal's number, with a viewer and the number of a card that they saw in it."""
        self.reset()

    def reset(self):
        self.audiences = {name: pile.seen_by for name, pile in self.layout.items()}
        self.strict = set(self.lasting_strict)
        self.piles = {name: [] for name in self.audiences}
        for pile in self.created.piles:
            if pile.cards:
                self.piles[pile.name] = [Card(c.code) for c in pile.cards for _ in range(c.count)]
        self.first = self.created.piles[0].name
        self.shuffled = [self.first, *(pile.name for pile in self.created.piles if pile.shuffle)]
        cards = enumerate(self.created.cards)
        self.piles[self.first] = [Card(card.code, number=number) for number, card in cards]
        self.chances_used = None

    def look(self):
        if self.seals and self.chances_used is not None:
            for viewer in VIEWERS:
                cards = [card for name in self.piles for card in self.visible(name, viewer)]
                self.seen |= {(self.deals, viewer, card.number) for card in cards}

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
        new.layout, new.seen = dict(self.layout), set(self.seen)
        new.strict, new.lasting_strict = set(self.strict), set(self.lasting_strict)
        new.piles = {name: list(map(copy.copy, cards)) for name, cards in self.piles.items()}
        new.nameable = {name: new.visible(name, viewer) for name in new.piles}
        new.disturbed, new.viewer = set(), viewer
        for step in steps:
            kind = step.WhichOneof("kind")
            opening = new.chances_used is None and kind in ("move", "deal", "shuffle", "turn")
            if opening:
                new.start()
                new.look()
            getattr(new, kind)(getattr(step, kind))
            new.look()
            if opening:
                new.disturbed.update(card for name in new.shuffled for card in new.nameable[name])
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
            pile[:] = [pile[number] for number in self.seals.get(self.deals, range(len(pile)))]
            self.chance().shuffle(pile)
        for name in self.shuffled[1:]:
            self.chance().shuffle(self.piles[name])
        for name in self.shuffled:
            seen, could_name = self.visible(name, self.viewer), self.nameable[name]
            self.nameable[name] = [card for card in seen if card in could_name]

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
        self.check_way_up(step.to_pile, step.face_up)
        chosen = self.choose(step.from_pile, step.choice, moving=True)
        cards = [self.lift(step.from_pile, card, step.face_up) for card in chosen]
        if step.to_place > len(target):
            raise Refused("NOT_ENOUGH_CARDS")
        place = len(target) if step.to_bottom else step.to_place
        target[place:place] = cards

    def check_way_up(self, name, face_up):
        if face_up and name in self.strict:
            raise Refused("INVALID_REQUEST")

    def deal(self, step):
        source, targets = self.pile(step.from_pile), list(map(self.pile, step.to_piles))
        if step.count * len(targets) > len(source):
            raise Refused("NOT_ENOUGH_CARDS")
        for name in step.to_piles:
            self.check_way_up(name, step.face_up)
        for target in targets * step.count:
            target.insert(0, self.lift(step.from_pile, source[0], step.face_up))

    def shuffle(self, step):
        pile = self.pile(step.pile)
        self.chance().shuffle(pile)
        self.disturbed.update(pile)
        for card in pile:
            card.face_up = False

    def turn(self, step):
        self.pile(step.pile)
        self.check_way_up(step.pile, not step.face_down)
        for card in self.choose(step.pile, step.choice, moving=False):
            card.face_up = not step.face_down

    def set_pile(self, step):
        if step.secret_places:
            if step.name in self.piles and step.name not in self.strict:
                raise Refused("INVALID_REQUEST")
            self.strict.add(step.name)
        if not step.HasField("lasting") and self.leaving(step):
            raise Refused("INVALID_REQUEST")
        self.piles.setdefault(step.name, [])
        self.audiences[step.name] = step.seen_by
        if step.lasting:
            self.layout[step.name] = step
            self.lasting_strict |= self.strict & {step.name}

    def leaving(self, step):
        now = self.audiences.get(step.name, step.seen_by)
        if step.seen_by.everyone or now == step.seen_by:
            return set()
        restored = self.layout.get(step.name, step).seen_by
        return set(now.players or restored.players) - set(step.seen_by.players)

    def remove_pile(self, step):
        cards = self.pile(step.pile)
        if step.pile in [self.first, *(pile.name for pile in self.created.piles if pile.cards)]:
            raise Refused("INVALID_REQUEST")
        if cards:
            raise Refused("PILE_NOT_EMPTY")
        del self.piles[step.pile], self.audiences[step.pile]
        self.layout.pop(step.pile, None)
        self.strict.discard(step.pile)
        self.lasting_strict.discard(step.pile)

    def close_seeds(self, step):
        pass

    def new_deal(self, step):
        self.disturbed.update(card for cards in self.nameable.values() for card in cards)
        self.reset()


def faces(view):
    """A view's piles, as the model gives them."""
    return {pile.name: [(card.code, card.face_up) for card in pile.cards] for pile in view.piles}
