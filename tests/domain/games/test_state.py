"""What a back end keeps in a game besides the cards: seats, notes, guards and the timer."""

from hashlib import sha256

import pytest

import croupier
from croupier import EVERYONE, steps, v1
from croupier_server.domain.games import veils
from croupier_server.domain.games.deals import open_game, start_deal
from croupier_server.domain.games.piles import NOBODY
from tests.harness.expect import codes, kinds, refused

PILES = {"stock": [], "table": EVERYONE, "ada": "ada", "bob": "bob"}


@pytest.fixture
def game(client):
    return client.create_game(piles=PILES)


def seen(game, viewer, name):
    return next(codes(pile.cards) for pile in game.get(viewer=viewer).piles if pile.name == name)


def test_a_player_who_left_does_not_see_the_cards_of_the_one_who_took_the_seat(game):
    view = game.play(steps.set_pile("bob", "cy", lasting=True), steps.remove_pile("table"))
    assert not view.HasField("deal")
    view = game.play(steps.new_deal(), steps.move("stock", "bob"))
    assert [pile.name for pile in view.piles] == ["stock", "ada", "bob"]
    assert (seen(game, "bob", "bob"), all(seen(game, "cy", "bob"))) == ([""], True)


def test_starting_cards_keep_their_order_and_come_back(client):
    supply = croupier.pile(EVERYONE, cards=["kh 2c", "Copper", "joker", "Copper"])
    game = client.create_game(labels=["Estate"], piles={"deck": [], "supply": supply})
    game.play(steps.move("supply", "deck", count=2))
    assert seen(game, "", "supply") == ["Copper", "X1", "Copper"]
    game.play(steps.new_deal())
    assert seen(game, "", "supply") == ["KH", "2C", "Copper", "X1", "Copper"]
    assert croupier.verify(game.events())[0].pack == (
        "6 cards: 2C, KH, 1 joker, 2 × 'Copper', 1 × 'Estate'"
    )


def test_events_between_deals_give_starting_cards_and_every_pile(client):
    game = client.create_game(piles={"stock": [], "bank": croupier.pile(cards=["Gold", "Wood"])})
    game.play(steps.set_pile("bank", EVERYONE), steps.new_deal())
    *_, shown, reset, _ = game.events()
    assert codes(shown.pile_set.cards) == ["Gold", "Wood"]
    assert [pile.name for pile in reset.piles_reset.piles] == ["stock", "bank"]


def test_starting_cards_are_refused_where_they_make_no_sense(client, game):
    with refused("INVALID_REQUEST", "first pile"):
        client.create_game(piles={"deck": croupier.pile(cards="AS")})
    with refused("LIMIT_EXCEEDED", "1,001"):
        client.create_game(piles={"deck": [], "supply": croupier.pile(cards={"Copper": 949})})
    with refused("INVALID_REQUEST", "as the game is created"):
        game.play(v1.Step(set_pile={"name": "more", "cards": [{"code": "AS"}]}))


def test_a_secret_place_is_told_to_the_piles_viewers_and_to_whoever_gave_it(client):
    piles = PILES | {"stock": "bob"}
    game = client.create_game(piles=piles, cards="AS KH QD 2C", shuffle=False)
    game.play(steps.move("stock", "stock", places=[1], to_place=2), viewer="ada")
    game.play(steps.move("stock", "ada", at_random=True), steps.move("stock", "ada"), viewer="ada")

    def told(viewer):
        moves = [e.cards_moved for e in game.events(viewer=viewer) if e.HasField("cards_moved")]
        return [(len(moved.places), moved.to_place) for moved in moves]

    assert told("bob") == [(1, 2), (1, 0), (1, 0)]
    assert told("ada") == [(1, 2), (0, 0), (1, 0)]
    assert told("cy") == told("") == [(0, 0), (0, 0), (1, 0)]


def test_the_published_veil_vector():
    change = open_game(["AS"], (), entropy=lambda size: bytes(range(size)))
    start_deal(change)
    veil = veils.veil(change, veils.Told([0, 3, 7], NOBODY))
    assert (change.game.deal.secret, veil.nonce) == (bytes(range(32)), bytes(range(16)))
    assert veils.unpacked(veil.places.veiled) == (355, 319, 856)


def test_games_with_one_seed_get_the_same_deals_and_take_no_other_seeds(client):
    def deals(seed):
        game = client.create_game(piles={"stock": EVERYONE}, seed=seed)
        assert game.get().caller_seeded
        with refused("CALLER_SEEDED"):
            game.add_seed("ada", "hers")
        views = [game.play(steps.new_deal(), steps.turn("stock")) for _ in range(2)]
        game.play(steps.new_deal(reveal=True))
        secret = next(game.events(after=views[-1].last_event)).deal_ended.secret
        return [codes(view.piles[0].cards) for view in views], secret

    (first, second), secret = deals(0)
    assert first != second
    assert deals(0)[0] == [first, second] != deals(1)[0]
    assert secret == sha256(b"croupier-game-v1" + bytes(8) + (2).to_bytes(8)).hexdigest()


def test_a_play_changes_only_the_notes_that_it_names(game):
    game.play(notes={"turn": "bob", "bid": croupier.note("40", "ada"), "old": "x"})
    before = game.get().last_event
    game.play(steps.new_deal(), notes={"old": None, "never": None, "turn": "bob"})
    assert kinds(game.events(after=before))[1:] == ["note_removed", "note_set", "play_ended"]
    assert list(game.get(viewer="bob").notes) == [
        v1.Note(name="turn", text="bob", seen_by={"everyone": True}),
        v1.Note(name="bid", seen_by={"players": ["ada"]}),
    ]


def test_every_way_of_getting_a_view_gives_the_notes(client, game):
    texts = {f"note {number}": f"{number:é<2000}" for number in range(32)}
    first = game.play(notes=texts, request_id="first")
    with client.command_stream() as stream:
        views = [first, game.add_seed("ada", "hers"), stream.game(game.id).play(note="")]
        views.append(stream.game(game.id).get())
    views += [view for view in client.list_games() if view.id == game.id]
    assert [{note.name: note.text for note in view.notes} for view in views] == [texts] * 5
    game.play(notes=dict.fromkeys(texts))
    game.delete()
    assert game.play(notes=texts, request_id="first") == first


def test_the_limits_on_notes(game):
    game.play(notes={str(number): "" for number in range(32)})
    with refused("LIMIT_EXCEEDED", "named notes"):
        game.play(notes={"one more": ""})
    assert len(game.play(notes={"one more": "", "0": None}).notes) == 32
    with refused("LIMIT_EXCEEDED", "4,097"):
        game.play(notes={"1": "x" * 4097})
    with refused("INVALID_REQUEST", "note's name"):
        game.play(notes={"": "x"})
    crowd = [f"{number:x<64}" for number in range(100)]
    with refused("LIMIT_EXCEEDED", "names and players"):
        game.play(notes={str(number): croupier.note("", crowd) for number in range(1, 7)})


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ({"steps": [steps.move("ada", "bob")]}, "ada bob"),
        ({"steps": [steps.move("table", "table", all_but=0)]}, "table"),
        ({"steps": [steps.deal("stock", "bob")]}, "stock bob"),
        ({"steps": [steps.shuffle("ada"), steps.turn("bob")]}, "ada bob"),
        ({"steps": [steps.set_pile("ada", "ada")]}, "ada"),
        ({"steps": [steps.set_pile("absent")]}, "absent"),
        ({"steps": [steps.remove_pile("table")]}, "table absent"),
        ({"steps": [steps.new_deal()]}, "stock table ada bob absent"),
        ({"note": ""}, "#"),
        ({"notes": {"bid": "1"}}, "#bid"),
        ({"notes": {"bid": None}}, "#bid #absent"),
        ({"timer": 60}, ""),
    ],
)
def test_a_narrow_guard_is_stale_only_if_what_it_names_was_touched(game, change, stale):
    """Here, a name that starts with # is a note's."""
    notes = {"bid": "1", "turn": "ada"}
    version = game.play(steps.deal("stock", ["ada", "bob"]), notes=notes).version
    state = {name: value for name, value in change.items() if name != "steps"}
    game.play(*change.get("steps", ()), **state)
    game.add_seed("ada", "hers")
    refusals = []
    for name in [*PILES, "absent", "#", "#bid", "#turn", "#absent"]:
        guard = {"unchanged_notes": name[1:]} if name[0] == "#" else {"unchanged_piles": name}
        try:
            game.play(timer=0, expected_version=version, **guard)
        except croupier.AbortedError:
            refusals.append(name)
    assert refusals == stale.split()


def test_the_opening_shuffle_touches_the_first_pile(game):
    game.play(steps.shuffle("ada"))
    with refused("STALE_VERSION", "'stock'"):
        game.play(note="", expected_version=1, unchanged_piles="stock")


def test_a_narrow_guard_needs_a_version_that_the_game_has_had(game):
    with refused("INVALID_REQUEST", "expected_version"):
        game.play(note="", unchanged_piles="ada")
    for version in (0, 2):
        with refused("STALE_VERSION"):
            game.play(note="", expected_version=version, unchanged_piles="ada")


def test_the_timer_fires_once_and_makes_every_guard_stale(game):
    deadline = game.play(timer=3600).deadline
    assert game.play(note="other plays leave it").deadline == deadline
    assert not game.play(timer=0).HasField("deadline")
    with refused("LIMIT_EXCEEDED"):
        game.play(timer=7 * 24 * 3600 + 1)
    view = game.play(timer=0.0001)
    fired = next(game.watch(after=view.last_event, timeout=30))
    with refused("STALE_VERSION"):
        game.play(note="", expected_version=view.version, unchanged_piles="ada")
    croupier.apply_event(view, fired, created=next(game.events()))
    assert (fired.timer_fired.version, view.HasField("deadline"), view) == (6, False, game.get())
    game.play(note="", expected_version=view.version, unchanged_piles="ada")


def test_the_view_says_that_the_timer_fired_until_the_next_play(game):
    created, view = next(game.events()), game.play(timer=0.0001)
    assert not view.timer_fired
    next(game.watch(after=view.last_event, timeout=30))
    assert game.add_seed("ada", "a seed is no play").timer_fired
    with refused("PILE_NOT_FOUND"):
        game.play(steps.shuffle("absent"))
    assert game.get().timer_fired
    assert not game.play(note="ada folds").timer_fired
    flags = []
    for event in game.events(after=view.last_event):
        croupier.apply_event(view, event, created=created)
        flags.append(view.timer_fired)
    assert (flags, view) == ([True, True, False], game.get())


def test_a_view_skips_an_old_event_and_refuses_a_gap(game):
    view = game.get()
    game.play(steps.move("stock", "ada"))
    events = list(game.events())
    croupier.apply_event(view, events[1], created=events[0])
    with refused("INVALID_REQUEST", "needs event 3 next"):
        croupier.apply_event(view, events[3], created=events[0])
    assert view.last_event == 2
