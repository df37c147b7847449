"""The games of a recorded database, which hold every kind of game event."""

from croupier import EVERYONE, steps, v1

PILES = {"stock": [], "table": EVERYONE, "ada": ["ada"], "both": ["ada", "bo"]}


def fill_games(client):
    """Store them, and give requests whose replies are the same whenever they are made."""
    game = client.create_game(packs=1, jokers=2, labels={"été": 2}, piles=PILES, key="game")
    game.play(steps.move("stock", "ada"), steps.new_deal(reveal=False))
    game.add_seed("ada", "été")
    deal = v1.MakePlayRequest(
        game_id=game.id,
        steps=[steps.deal("stock", ["ada", "both"], count=5), steps.move("stock", "table")],
        note="ada",
        viewer="ada",
        request_id="stored",
    )
    client.stubs.game.MakePlay(deal, metadata=client.metadata, timeout=30)
    game.play(
        steps.move("ada", "stock", at_random=True, to_bottom=True, face_up=True),
        steps.turn("both", places=[1, 3]),
        steps.shuffle("ada"),
        steps.set_pile("meld", ["bo"]),
    )
    game.add_seed("bo", "for the next deal")

    deleted = client.create_game(cards="KH AS X1", piles=PILES, shuffle=False)
    deleted.play(steps.move("stock", "ada", count=2))
    deleted.delete()
    # These draw on the stored secret, and on how many times it has been drawn on.
    by_chance = [steps.shuffle("both"), steps.move("stock", "ada", count=3, at_random=True)]
    return [
        deal,
        v1.GetGameRequest(key="game", viewer="ada"),
        v1.ListGamesRequest(),
        v1.ListGameEventsRequest(game_id=game.id, viewer="bo"),
        v1.ListGameEventsRequest(game_id=deleted.id, viewer="ada"),
        v1.MakePlayRequest(game_id=game.id, steps=by_chance, viewer="ada"),
        v1.MakePlayRequest(game_id=game.id, steps=[steps.new_deal()]),
    ]
