"""The games of a recorded database, which hold every kind of game event."""

import croupier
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


def fill_games_since_schema_2(client):
    """A sealed game between two reveals of seeds, and a seeded one in mid-deal with a timer."""
    sealed = client.create_game(cards="AS AS KH QD 2C", piles=PILES, sealed=True, key="sealed")
    sealed.play(steps.move("stock", "ada", count=2), steps.new_deal())
    commitment = sealed.get().next_deal.commitment
    for player in ("ada", "bo"):
        sealed.pledge_seed(
            player, croupier.pledge(commitment, player, "été"), commitment=commitment
        )
    sealed.play(steps.close_seeds())
    sealed.add_seed("bo", "été")

    cursor = client.feed_page(games=True).cursor
    piles = PILES | {
        "stock": croupier.pile(secret_places=True),
        "supply": croupier.pile(EVERYONE, cards={"Copper": 3, "AS": 1}),
    }
    game = client.create_game(piles=piles, seed=7, key="seeded")
    game.play(steps.remove_pile("both"), steps.set_pile("cy", "cy", lasting=True), steps.new_deal())
    view = game.play(notes={"old": "x", "bid": croupier.note("40", "ada")}, timer=0.001)
    next(game.watch(after=view.last_event))
    hidden = v1.MakePlayRequest(
        game_id=game.id,
        steps=[steps.move("stock", "stock", places=[3], to_place=7)],
        notes=[{"name": "old"}, {"name": "turn", "text": "cy"}],
        viewer="ada",
        request_id="notes",
    )
    version = client.stubs.game.MakePlay(hidden, metadata=client.metadata, timeout=30).game.version
    game.play(note="this leaves the stock alone")
    guard = {"expected_version": version, "unchanged_piles": ["stock"]}
    return [
        hidden,
        v1.GetPublicKeyRequest(),
        v1.GetDealProofRequest(game_id=sealed.id, deal=1, viewer="ada"),
        v1.GetShoeProofRequest(table_id=client.find_table("spots").id, shoe=2),
        v1.ListGameEventsRequest(game_id=sealed.id, deal=2),
        v1.AddGameSeedRequest(game_id=sealed.id, player_id="ada", seed="été"),
        v1.ListGameEventsRequest(game_id=game.id, viewer="ada"),
        v1.ListFeedRequest(after=cursor, games=True, page_size=10),
        v1.MakePlayRequest(game_id=game.id, steps=[steps.move("stock", "table")], **guard),
    ]
