"""What a viewer gets must not depend on the cards that they can't see."""

import random
from collections import Counter

import pytest

import croupier
from croupier import EVERYONE, steps, v1
from croupier.fairness import read_proof
from tests.domain.games.model import Model, Refused
from tests.domain.games.random_steps import HOUSE, random_step, side
from tests.harness import effort
from tests.harness.expect import codes, kinds, refused

PILES = {"stock": [], "table": EVERYONE, "ada": "ada", "bob": "bob"}
LONG = "🂠" * 32


def scrubbed(message):
    """Less its ids, times, commitments, secrets, nonces and veiled numbers."""
    for field, value in message.ListFields():
        if field.name in ("id", "time", "create_time", "commitment", "nonce", "secret"):
            message.ClearField(field.name)
        elif isinstance(message, v1.Veil):
            message.ClearField(field.name)
            message.MergeFrom(v1.Veil(**{field.name: [0] * len(value) if field.is_repeated else 0}))
        elif field.message_type:
            for part in value if field.is_repeated else [value]:
                scrubbed(part)
    return message


def outcome(game, play, viewer, **state):
    try:
        return scrubbed(game.play(*play, **side(viewer), **state))
    except croupier.CroupierError as error:
        return error.reason, str(error)


def pages(client, game, viewer):
    request, found = v1.ListGameEventsRequest(game_id=game.id, **side(viewer)), []
    while not found or request.page_token:
        page = client.stubs.game.ListGameEvents(request)
        found.append(list(map(scrubbed, page.events)))
        request.page_token = page.next_page_token
    return found


def renamed(play, twins):
    """The same places in the other game."""
    copies = [v1.Step.FromString(step.SerializeToString()) for step in play]
    for step in copies:
        for choice in (step.move.choice, step.turn.choice):
            if choice.HasField("named"):
                choice.named.cards[:] = [twins.get(code, code) for code in choice.named.cards]
    return copies


def by_chance(step):
    """Chance would pick different places in the two games."""
    return step.HasField("shuffle") or step.move.choice.at_random or step.turn.choice.at_random


@pytest.mark.parametrize("seed", range(effort.count(3, 60)))
def test_games_that_differ_only_in_unseen_cards_look_alike(client, seed):
    rng, onlooker = random.Random(seed), ["bob", "", HOUSE][seed % 3]
    stack = [f"card {'x' * number}y" for number in range(24)]
    rng.shuffle(stack)
    hidden = rng.sample(stack, 8)
    twins = dict(zip(hidden, hidden[1:] + hidden[:1], strict=True))
    one, other = (
        client.create_game(piles=PILES, labels=order, shuffle=False)
        for order in (stack, [twins.get(code, code) for code in stack])
    )
    model, tally = Model(next(one.events()).game_created, stack), Counter()
    views = {viewer: one.get(**side(viewer)) for viewer in (onlooker, "ada")}
    while min(tally[True], tally[False]) < 15:  # of refusals, and of plays made
        viewer = rng.choice(list(views))
        play = [random_step(rng, views[viewer], stack) for _ in range(rng.randint(1, 3))]
        try:
            after = model.after(play, viewer, onlooker)
            if after.shown & twins.keys() or any(map(by_chance, play)):
                # It would show too much, so make it fail. The onlooker's last step is a guess.
                guess = rng.choice(hidden) if viewer == onlooker else "AS"
                source = "stock" if viewer is HOUSE else "bob"
                play.append(steps.move(source, "table", cards=[guess]))
            else:
                model = after
        except Refused:
            pass
        first = outcome(one, play, viewer)
        second = outcome(other, play if viewer == onlooker else renamed(play, twins), viewer)
        tally[isinstance(first, tuple)] += 1
        assert first == second or viewer != onlooker
        views = {viewer: scrubbed(one.get(**side(viewer))) for viewer in views}
        assert views[onlooker] == scrubbed(other.get(**side(onlooker)))
    assert pages(client, one, onlooker) == pages(client, other, onlooker)


def test_neither_the_size_limit_nor_a_pages_end_tells_of_an_unseen_cards_length(client):
    results = []
    for order in ({"x": 500, LONG: 500}, {LONG: 500, "x": 500}):
        game = client.create_game(piles=PILES, labels=order, shuffle=False)
        there_and_back = [
            steps.move("stock", "ada", count=500),
            steps.move("ada", "stock", count=500),
        ]
        told = [outcome(game, there_and_back * times, "bob") for times in (1, 1, 1, 10, 20)]
        results.append((told, pages(client, game, "bob")))
    assert results[0] == results[1]
    told, paged = results[0]
    assert (told[-1][0], len(paged) > 2) == ("LIMIT_EXCEEDED", True)


def everything_told(client, game, plays):
    """All that Bob and the feed are told, as Ada makes these plays and he makes some too."""
    cursor, told = feed_end(client), []
    for play, state in plays:
        game.play(*play, viewer="ada", **state)
        for step in (
            steps.move("stock", "bob", places=[1000]),
            steps.turn("ada", places=[0], face_up=False),
        ):
            told.append(outcome(game, [step], "bob"))
        told.append(outcome(game, [], "bob", notes={"bob's": "turn"}))
    page = v1.ListFeedResponse(cursor=cursor, more=True)
    while page.more:
        page = client.feed_page(after=page.cursor, games=True)
        told.append([scrubbed(entry.game_event) for entry in page.entries])
    receipt = v1.Proof.FromString(game.proof(1, viewer="bob").proof)
    return told, pages(client, game, "bob"), list(map(scrubbed, receipt.game_events))


def feed_end(client):
    page = client.feed_page()
    while page.more:
        page = client.feed_page(after=page.cursor)
    return page.cursor


def test_games_with_no_options_look_alike_whatever_was_dealt_stolen_and_folded(client):
    def told():
        game = client.create_game(piles=PILES | {"muck": [], "cy": "cy"})
        hand = game.play(steps.move("stock", "ada", count=13), viewer="ada").piles[2].cards
        plays = [
            ([steps.move("ada", "stock", cards=min(codes(hand)), to_place=hand[0].rank)], {}),
            (
                [steps.move("ada", "cy", at_random=True)],
                {"notes": {"bid": croupier.note("", "ada")}},
            ),
            ([steps.move("ada", "muck", all_but=1)], {"notes": {"bid": hand[0].code}}),
            ([steps.new_deal(), steps.move("stock", "ada")], {}),
        ]
        return everything_told(client, game, plays), read_proof(
            game.proof(1, viewer="bob")
        ).openings

    assert told() == told()


def test_games_that_differ_only_in_secret_places_look_alike(client):
    def told(low):
        game = client.create_game(piles=PILES, labels={"x": 1000})
        places, depth = (range(150), 0) if low else (range(500, 800, 2), 700)
        there = steps.move("stock", "ada", places=places)
        back = steps.move("ada", "stock", at_random=True, count=150, to_place=depth)
        down = steps.turn("stock", places=places, face_up=False)
        return everything_told(client, game, [([there, back, down] * 10, {})] * 8)

    assert (one := told(low=True)) == told(low=False)
    assert len(one[1]) > 1


@pytest.mark.parametrize(
    "step",
    [
        steps.move("stock", "stock", places=[7], to_place=7),
        steps.turn("stock", places=[7], face_up=False),
    ],
    ids=["move", "turn"],
)
def test_one_secret_place_is_veiled_as_many_different_numbers(client, step):
    """The tests that compare games scrub veiled numbers, so they can't tell if those leak."""
    game = client.create_game(piles=PILES)
    game.play(*[step] * 100, viewer="ada")
    events = [getattr(event, event.WhichOneof("kind")) for event in game.events(viewer="bob")]
    veils = [event.veil for event in events if isinstance(event, v1.CardsMoved | v1.CardsTurned)]
    # By chance, 100 numbers below 1,024 have about 95 values, and practically never under 70.
    assert len({veil.places[0] for veil in veils}) > 70
    if step.HasField("move"):
        assert len({veil.to_place for veil in veils}) > 70
        assert len({(veil.to_place - veil.places[0]) % 1024 for veil in veils}) > 70


def told_to_the_house(client, game, plays):
    """All that the house is told, by its replies, its pages of events and its pages of the feed."""
    page = v1.ListFeedResponse(cursor=feed_end(client), more=True)
    told = [outcome(game, play, HOUSE) for play in plays]
    while page.more:
        page = client.feed_page(after=page.cursor, games=True, house=True)
        told.append([scrubbed(entry.game_event) for entry in page.entries])
    return told, pages(client, game, HOUSE)


def test_nothing_that_the_house_can_measure_depends_on_an_undealt_card(client):
    def told(undealt):
        game = client.create_game(
            piles=PILES | {"muck": []}, labels={"dealt": 2, **undealt}, shuffle=False
        )
        burn = [steps.move("stock", "muck", count=450), steps.move("muck", "stock", count=450)]
        guesses = [[steps.move("stock", "table", cards=[guess])] for guess in ("x", LONG)]
        plays = [[steps.deal("stock", ["ada", "bob"])], *[burn * 50] * 3, *guesses]
        return told_to_the_house(
            client, game, [*plays, [steps.shuffle("stock")], [steps.new_deal()]]
        )

    one = told({"x": 450, LONG: 450})
    assert one == told({LONG: 450, "x": 450})
    assert (codes(one[0][0].piles[3].cards), len(one[1]) > 1) == (["dealt"], True)


def test_the_house_is_told_a_secret_place_only_if_a_player_is(client):
    def told(depth):
        game = client.create_game(piles=PILES | {"muck": []}, labels={"x": 1000})
        play = [
            steps.move("stock", "ada", at_random=True, count=150),
            steps.move("ada", "stock", places=range(150), to_place=depth),
            steps.move("stock", "muck", places=[depth]),
            steps.turn("stock", at_random=True, count=150, face_up=False),
        ]
        return told_to_the_house(client, game, [play * 10] * 8)

    one = told(0)
    assert one == told(700)
    moves = [event.cards_moved for event in one[1][0] if event.HasField("cards_moved")]
    assert ([len(move.places) for move in moves[:3]], len(one[1]) > 1) == ([0, 150, 0], True)


def test_a_card_led_by_name_does_not_show_where_it_lay(client):
    def told(order):
        game = client.create_game(piles=PILES, cards=order, shuffle=False)
        lead = steps.move("ada", "table", cards="KH")
        return everything_told(
            client, game, [([steps.move("stock", "ada", count=3)], {}), ([lead], {})]
        )

    assert told("KH AS 2C") == told("2C AS KH")


def test_games_that_differ_only_in_a_hidden_notes_text_look_alike(client):
    def told(texts):
        game = client.create_game(piles=PILES)
        notes = [{str(n): croupier.note(text, "ada") for n in range(20)} for text in texts]
        return everything_told(
            client, game, [([steps.move("stock", "ada")], {"notes": one}) for one in notes]
        )

    assert (one := told([""] * 4)) == told(["é" * 2048, "1", "2", "x" * 300])
    assert len(one[1]) > 1


@pytest.mark.parametrize(
    "earlier",
    [
        steps.shuffle("ada"),
        steps.move("ada", "bob", at_random=True),
        steps.turn("ada", at_random=True),
        steps.move("ada", "ada", count=3),
        steps.new_deal(),
    ],
)
def test_a_name_is_refused_after_a_step_that_could_make_it_a_guess(client, earlier):
    game = client.create_game(piles=PILES, cards="AS KH QD 2C", shuffle=False)
    game.play(steps.move("stock", "ada", count=3))
    for name in ("AS", "KH", "QD"):
        with refused("CARD_NOT_SEEN", rf"steps\[1\]: An earlier step moved '{name}'"):
            game.play(earlier, steps.move("ada", "table", cards=name), viewer="ada")


def test_a_play_cannot_guess_how_an_open_first_pile_will_be_shuffled(client):
    game = client.create_game(piles={"bank": EVERYONE, "ada": "ada"}, cards="AS KH")
    for name in ("AS", "KH"):
        with refused("CARD_NOT_SEEN"):
            game.play(steps.move("bank", "ada"), steps.move("bank", "ada", cards=name))
    view = game.play(steps.move("bank", "ada", cards="KH"), viewer="ada")
    assert codes(view.piles[1].cards) == ["KH"]


def test_another_viewers_request_id_shows_nothing_of_theirs(client):
    game, draw = client.create_game(piles=PILES), steps.move("stock", "ada")
    first = game.play(draw, viewer="ada", request_id="draw")
    (card,) = codes(first.piles[2].cards)
    game.add_seed("ada", "mine", viewer="ada", request_id="seed")
    for viewer in ("bob", ""):
        with refused("REQUEST_ID_REUSED") as caught:
            game.play(draw, viewer=viewer, request_id="draw")
        assert card not in str(caught.value)
        with refused("REQUEST_ID_REUSED"):
            game.add_seed("ada", "mine", viewer=viewer, request_id="seed")
    assert game.play(draw, viewer="ada", request_id="draw") == first


def test_what_an_event_says_is_settled_when_it_happens(client):
    game = client.create_game(piles=PILES)
    game.play(steps.move("stock", "ada"))
    before = {viewer: list(game.events(viewer=viewer)) for viewer in ("ada", "bob")}
    game.play(steps.set_pile("ada", "bob", lasting=False))
    for viewer, events in before.items():
        assert list(game.events(viewer=viewer))[: len(events)] == events
        assert len(events[-2].cards_moved.cards) == (viewer == "ada")


def test_watchers_at_the_same_place_each_get_their_own_side(client):
    game = client.create_game(piles=PILES)
    watches = {viewer: game.watch(viewer=viewer) for viewer in ("ada", "bob", "")}
    seen = {viewer: [next(watch)] for viewer, watch in watches.items()}
    game.play(steps.deal("stock", ["ada", "bob"], count=2))
    game.play(steps.new_deal())
    game.delete()
    for viewer, watch in watches.items():
        assert [*seen[viewer], *watch] == list(game.events(viewer=viewer))
    assert list(game.events(viewer="ada")) != list(game.events(viewer="bob"))


def test_a_withheld_secret_and_its_stack_stay_hidden_even_on_deletion(client):
    game = client.create_game(piles=PILES, cards="KH AS", shuffle=False)
    game.play(steps.move("stock", "ada"), steps.new_deal(), steps.new_deal(reveal=True))
    assert kinds(game.delete()) == ["game_deleted"]
    ends = [event.deal_ended for event in game.events() if event.HasField("deal_ended")]
    assert ends == [v1.DealEnded(deal_number=1)]
    first, waiting = croupier.verify(game.events(viewer="ada"))
    assert (first.withheld, first.verdict, waiting.started) == (True, "unchecked", False)
