import copy
import hashlib
import json
import random
import re
from contextlib import suppress

import pytest
from google.protobuf import json_format

import croupier
from croupier import EVERYONE, steps, v1
from croupier.fairness import dump_history, load_history
from croupier.fairness._chance import deal_chances
from croupier_server.domain.cards.card import PACK
from croupier_server.domain.games.game import Deal
from tests.domain.games.random_steps import AUDIENCES, CONTENTS, VIEWERS, random_step
from tests.harness import effort
from tests.harness.expect import codes, kinds, refused
from tests.harness.servers import ROOT

REFUSALS = (croupier.FailedPreconditionError, croupier.InvalidArgumentError, croupier.NotFoundError)


def test_random_open_deals_verify_from_every_viewers_side(client):
    rng, games = random.Random(1), effort.count(len(CONTENTS), 24)
    for number in range(games):
        piles = {"stock": rng.choice(AUDIENCES), "table": EVERYONE, "ada": "ada", "bob": "bob"}
        contents, saved = CONTENTS[number % len(CONTENTS)], {}
        game = client.create_game(piles=piles, sealed=False, **contents)
        all_codes, view = codes(next(game.events()).game_created.cards), game.get()
        for deal in range(1, 26):
            saved[deal] = view.next_deal.commitment
            if deal % 3 == 0:
                game.add_seed("ada", f"♠ {deal}", commitment=saved[deal])
            view = game.play(steps.deal("stock", ["ada", "bob", "table"], count=2), viewer="ada")
            with suppress(*REFUSALS):
                game.play(*[random_step(rng, view, all_codes) for _ in range(3)], viewer="ada")
            view = game.play(steps.new_deal(reveal=True))
        for viewer in VIEWERS:
            events = game.events(viewer=viewer)
            *deals, waiting = croupier.verify(events, commitments=saved, seeds=["♠ 3", "♠ 24"])
            assert [deal.verdict == "partial" and deal.cards >= 2 for deal in deals] == [True] * 25
            assert (waiting.started, waiting.verdict) == (False, "unchecked")


@pytest.fixture(scope="module", params=[True, False], ids=["shuffled", "stacked"])
def history(client, request):
    """Ada's side of an open deal with public places, which has every event that moves cards."""
    audiences = {"stock": [], "table": EVERYONE, "ada": "ada", "bob": "bob"}
    piles = {name: croupier.pile(who, secret_places=False) for name, who in audiences.items()}
    game = client.create_game(
        piles=piles, jokers=1, labels=["knight"], packs=1, shuffle=request.param, sealed=False
    )
    game.play(steps.new_deal())
    game.add_seed("ada", "mine")
    game.play(steps.deal("stock", ["ada", "bob"], count=9), steps.move("stock", "table"))
    game.play(steps.move("stock", "bob", count=3, at_random=True), steps.shuffle("ada"))
    game.play(steps.turn("bob", count=2, at_random=True), steps.set_pile("bob", EVERYONE))
    # This shows Ada's shuffled order again. Otherwise a forgery that drops her shuffle would change
    # only the pick of 2 from Bob's 12 cards, and would be a true history once in 66 deals.
    game.play(steps.move("ada", "table", count=9), steps.new_deal(reveal=True))
    game.delete()
    events = list(game.events(viewer="ada"))
    assert set(kinds(events)) == {one.name for one in v1.GameEvent.DESCRIPTOR.oneofs[0].fields[:13]}
    assert croupier.verify(events)[0].verdict == "partial"
    return events


def parts(events, kind):
    return [getattr(event, kind) for event in events if event.HasField(kind)]


def shown_cards(events):
    for event in events[1:]:
        part = getattr(event, event.WhichOneof("kind"))
        for holder in getattr(part, "shares", [part]):
            yield from getattr(holder, "cards", [])


def rejected(events, saying=None, **saved):
    with refused("VERIFICATION_FAILED", saying):
        croupier.verify(events, **saved)


def test_any_changed_card_is_rejected(history):
    assert len(list(shown_cards(history))) == 9 + 1 + 9 + 2 + 12 + 9
    for index, original in enumerate(shown_cards(history)):
        forgeries = [
            v1.GameCard(code="X2", face_up=original.face_up),
            v1.GameCard(code=original.code, rank=original.rank % 13 + 1, suit=original.suit),
        ]
        for forgery in forgeries:
            events = copy.deepcopy(history)
            list(shown_cards(events))[index].CopyFrom(forgery)
            rejected(events)


def test_a_changed_seed_is_rejected(history):
    events = copy.deepcopy(history)
    parts(events, "deal_seeded")[0].seed = "theirs"
    rejected(events, "seeds are not those")
    parts(events, "deal_started")[0].seeds[0] = "theirs"
    rejected(events)
    rejected(history, "did not go into the deal", seeds=["theirs"])


def test_a_changed_secret_is_rejected(history):
    events, secret = copy.deepcopy(history), bytes(32)
    commitment = parts(history, "deal_started")[0].commitment
    for forgery, saying in [("not hex", "hex"), (secret.hex(), "does not match")]:
        parts(events, "deal_ended")[0].secret = forgery
        rejected(events, saying)
    for kind in ("deal_committed", "deal_started"):
        parts(events, kind)[0].commitment = hashlib.sha256(secret).hexdigest()
    rejected(events)
    rejected(history, "not in the history as saved", commitments={2: commitment})


@pytest.mark.parametrize("kind", ["cards_moved", "cards_turned"])
def test_a_changed_random_pick_is_rejected(history, kind):
    events = copy.deepcopy(history)
    places = next(part for part in parts(events, kind) if part.at_random).places
    places[:] = sorted([*places[1:], min(set(range(4)) - set(places))])
    rejected(events, "random pick")


def test_any_dropped_event_is_rejected(history):
    for dropped in {*range(len(history))} - {1}:  # Without event 2, it is a late joiner's.
        rejected(history[:dropped] + history[dropped + 1 :], last_event=len(history))


def test_a_dropped_event_that_bears_on_cards_is_rejected_even_if_the_rest_are_renumbered(history):
    for dropped, kind in enumerate(kinds(history)):
        if kind.startswith("deal_") or kind in ("pile_shuffled", "cards_dealt", "cards_turned"):
            events = copy.deepcopy(history[:dropped] + history[dropped + 1 :])
            for number, event in enumerate(events, start=1):
                event.number = number
            rejected(events)


def test_a_history_is_saved_and_loaded_as_a_games(history):
    assert load_history(dump_history(history)) == (history, len(history))
    assert json.loads(dump_history(history))["version"] == 2
    for snake_case in (False, True):
        page = v1.ListGameEventsResponse(events=history)
        printed = json_format.MessageToJson(page, preserving_proto_field_name=snake_case)
        assert load_history(printed).events == history
    with pytest.raises(croupier.WrongTypeError):
        croupier.verify([history[0], v1.Event(number=2)])


def test_a_released_history_file_still_verifies():
    events, last_event = load_history((ROOT / "tests/release/history-2.json").read_bytes())
    deals = croupier.verify(events, last_event=last_event)
    assert [(deal.verdict, deal.cards) for deal in deals] == [
        ("unchecked", 0),
        ("partial", 14),
        ("partial", 56),
        ("unchecked", 0),
    ]


def vectors():
    page = (ROOT / "docs/reference/fairness.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\|([^|]*)\| (\d+) \|([^|]*)\|([^|]*)\|([^|]*)\|$", page, re.M)
    assert len(rows) >= 4
    return [(re.findall("`(.*?)`", seeds), int(n), *rest) for seeds, n, *rest in rows]


@pytest.mark.parametrize(("seeds", "n", "top", "digest", "picks"), vectors())
def test_the_server_and_the_verifier_give_the_published_vectors(seeds, n, top, digest, picks):
    secret = bytes(range(32))

    def servers():
        deal = Deal.from_secret(secret, 1)
        for seed in seeds:
            deal.add_seed("ada", seed, "")
        deal.chances = n
        return deal.next_chance()

    def verifiers():
        chances = deal_chances(secret, seeds)
        return [next(chances) for _ in range(n + 1)][-1]

    verifiers().shuffle(order := list(PACK))
    assert servers().shuffled(list(PACK)) == order
    assert order[:8] == top.split()
    assert hashlib.sha256("".join(order).encode()).hexdigest()[:16] == digest.strip(" `")
    expected = list(map(int, picks.split()))
    assert sorted(servers().picked(3, 10)) == verifiers().pick(3, 10) == expected
