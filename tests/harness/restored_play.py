"""Seeded random play at a game and at a table, with restores at any moment."""

from contextlib import suppress

import croupier
from croupier import EVERYONE, steps
from tests.harness.restoring import abandon

PILES = {"stock": [], "muck": [], "board": EVERYONE, "ada": ["ada"]}


def restored_game(client, database, random):
    """Return the game, and Ada's view after each change."""
    game, views = client.create_game(piles=PILES, sealed=random.random() < 0.5), []
    changes = [
        lambda: abandon(database, game),
        lambda: game.add_seed("ada", croupier.new_seed()),
        lambda: game.play(steps.close_seeds(plan=["ada", "board"])),
        lambda: game.play(steps.move("stock", "ada"), steps.move("stock", "board")),
        lambda: game.play(steps.move("stock", "muck", face_up=random.random() < 0.5)),
        lambda: game.play(steps.new_deal(reveal=True)),
        lambda: game.play(steps.set_pile(f"spare {len(views)}", "bob")),
    ]
    for change in random.choices(changes, [3, 2, 1, 3, 2, 3, 1], k=30):
        with suppress(croupier.InvalidArgumentError, croupier.FailedPreconditionError):
            change()
        views.append(game.get(viewer="ada"))
    return game, views


def restored_table(client, database, random):
    rules = croupier.rules("vegas", decks=1, penetration=random.choice([0.3, 1]))
    table = client.create_table(rules, players={"ada": 10_000, "bob": 10_000})
    for step in range(60):
        view, roll = table.get(), random.random()
        waiting = [seat for seat in view.seats if seat.legal_actions]
        # The rolls depend on the unseeded shuffle and may bring no restore, so step 30 forces one.
        if roll < 0.08 or step == 30:
            abandon(database, table)
        elif roll < 0.15:
            with suppress(croupier.InvalidArgumentError):
                table.seat("ada").add_seed(croupier.new_seed())
        elif waiting:
            table.seat(waiting[0].player_id).act(random.choice(waiting[0].legal_actions))
        else:
            table.seat(next(one.player_id for one in view.seats if not one.bet)).bet(10)
    return table
