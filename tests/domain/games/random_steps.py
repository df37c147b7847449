"""Games and steps at random. A fair share of the steps can't be made."""

import croupier
from croupier import EVERYONE, steps, v1

VIEWERS = ["", "ada", "bob", "cy"]
HOUSE = object()
"""The tests' own viewer for the house's side."""
AUDIENCES = [[], EVERYONE, ["ada"], ["bob"], ["ada", "cy"]]
CONTENTS = [
    {"jokers": 2},
    {"packs": 2, "ranks": "9 T J"},
    {"labels": {"knight": 6, "été": 3, "year of plenty": 2}},
    {"cards": "AS AS KH joker 2C 2C 9D", "labels": ["wool", "ore", "wool"], "shuffle": False},
]


def side(viewer):
    """The SDK's arguments for a viewer."""
    return {"house": True} if viewer is HOUSE else {"viewer": viewer}


def random_game(client, rng, number):
    piles = {"stock": rng.choice([[], *AUDIENCES]), "table": EVERYONE, "ada": "ada", "bob": "bob"}
    return client.create_game(piles=piles, **CONTENTS[number % len(CONTENTS)])


STRICT = ["ada"]
"""The piles of an extended game that ask for secret places."""


def random_extended_game(client, rng, number, *, sealed=False):
    """A game with each kind of places. Unless it is sealed, it has a supply, and perhaps a seed."""
    piles = {
        "stock": croupier.pile(
            rng.choice([[], *AUDIENCES]), secret_places=rng.choice([None, False])
        ),
        "table": EVERYONE,
        "ada": croupier.pile("ada", secret_places=True),
        "bob": "bob",
    }
    contents = CONTENTS[number % len(CONTENTS)]
    if sealed:
        return client.create_game(piles=piles, **contents | {"shuffle": True})
    piles["supply"] = croupier.pile(rng.choice(AUDIENCES), cards={"gold": 3, "AS 2C": 1})
    return client.create_game(piles=piles, seed=rng.choice([None, None, 7]), **contents)


def random_extended_step(rng, view, codes):
    step, names = random_step(rng, view, codes), [pile.name for pile in view.piles]
    if step.HasField("move") and not step.move.to_bottom and rng.random() < 0.4:
        step.move.to_place = rng.choice([0, 0, 1, 2, 5])
    elif step.HasField("set_pile"):
        flags = {"lasting": rng.choice([True, None]), "secret_places": rng.random() < 0.2 or None}
        step.set_pile.MergeFrom(v1.PileSetting(**flags))
    elif rng.random() < 0.1:
        return steps.remove_pile(rng.choice(names[4:] or names[:1]))
    return step


def random_notes(rng):
    texts = [None, "", "plain", *(croupier.note("given", audience) for audience in AUDIENCES)]
    return {name: rng.choice(texts) for name in rng.sample("xyz", rng.choice([0, 0, 1, 2]))}


def random_step(rng, view, codes):
    """`view` is the player's, from before the play."""
    names = [pile.name for pile in view.piles]
    pile = rng.choice([pile for pile in view.piles if pile.size or rng.random() < 0.1])
    others = [name for name in names if name != pile.name]
    face_up = rng.random() < 0.3
    kind = rng.choices(["move", "deal", "shuffle", "turn", "set_pile"], [8, 2, 1, 3, 1])[0]
    if kind == "move":
        target = "nowhere" if rng.random() < 0.02 else rng.choice(names)
        laying = {"face_up": face_up, "to_bottom": rng.random() < 0.3}
        return steps.move(pile.name, target, **_choice(rng, pile, codes), **laying)
    if kind == "deal":
        targets = rng.sample(others, rng.randint(1, 3))
        return steps.deal(pile.name, targets, count=rng.randint(1, 2), face_up=face_up)
    if kind == "shuffle":
        return steps.shuffle(pile.name)
    if kind == "turn":
        return steps.turn(pile.name, **_choice(rng, pile, codes), face_up=not face_up)
    name, lasting = rng.choice([*names, "meld", "aside"]), rng.choice([False, False, None])
    return steps.set_pile(name, rng.choice(AUDIENCES), lasting=lasting)


def _choice(rng, pile, codes):
    count, seen = rng.randint(1, 3), [card.code for card in pile.cards if card.code]
    by_name = {"cards": rng.sample(seen, min(count, len(seen))) or [rng.choice(codes)]}
    return rng.choice(
        [
            {},
            {"count": count},
            {"count": count, "from_bottom": True},
            {"count": count, "at_random": True},
            {"all_but": rng.randint(0, pile.size + 1)},
            {"places": rng.sample(range(max(pile.size, count)), count)},
            *[by_name] * (4 if seen else 1),
        ]
    )
