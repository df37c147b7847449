"""Random plays on a real server, checked afterwards, when the secrets are out."""

import random
from collections import Counter

import pytest

import croupier
from croupier import steps, v1
from croupier.fairness import read_proof
from tests.domain.games.model import Model, Refused, faces, sees
from tests.domain.games.random_steps import (
    CONTENTS,
    HOUSE,
    STRICT,
    VIEWERS,
    random_extended_game,
    random_extended_step,
    random_game,
    random_notes,
    random_step,
    side,
)
from tests.harness import effort
from tests.harness.expect import codes
from tests.harness.sealing import pledge_and_reveal

SIDES = [*VIEWERS, HOUSE]


def every_view(game):
    return {viewer: game.get(**side(viewer)) for viewer in SIDES}


def play_at_random(game, rng, plays, make_step, new_deals=0.1):
    """For each play: its steps, its viewer, any reason for refusing it, and every view after it."""
    all_codes = codes(next(game.events()).game_created.cards)
    views, log = every_view(game), []
    for number in range(plays):
        viewer, reason, view = rng.choice(SIDES), None, views[""]
        play = [make_step(rng, views[viewer], all_codes) for _ in range(rng.randint(1, 3))]
        if rng.random() < new_deals:
            play.insert(rng.choice([0, 1, len(play)]), steps.new_deal(reveal=True))
        if number % 5 == 0 and not (view.next_deal.seeds or view.caller_seeded):
            game.add_seed("ada", f"seed {number}")
            if rng.random() < 0.7:
                pledge_and_reveal(game, rng.sample(VIEWERS[1:], 3), rng.sample(VIEWERS[1:], 3))
            views = every_view(game)
        state = {"note": rng.choice([None, "", f"turn {number}"]), "notes": random_notes(rng)}
        try:
            reply = game.play(*play, **side(viewer), timer=rng.choice([None, 0, 3600]), **state)
        except croupier.CroupierError as error:
            reason = error.reason
        before, views = views, every_view(game)
        if reason:
            assert views == before
        else:
            assert (reply, reply.version) == (views[viewer], before[""].version + 1)
            check_notes(before, state["notes"], views)
        log.append((play, viewer, reason, views))
    return log


def check_notes(before, changes, views):
    audiences = {note.name: note.seen_by for note in before[""].notes}
    for viewer, view in views.items():
        expected = {note.name: note.text for note in before[viewer].notes}
        for name, given in changes.items():
            if isinstance(given, str):
                seen_by = audiences.get(name, v1.Audience(everyone=True))
                given = v1.NoteChange(text=given, seen_by=seen_by)
            is_seen = given and (viewer is HOUSE or sees(given.seen_by, viewer))
            expected[name] = given and (given.text if is_seen else "")
        texts = {note.name: note.text for note in view.notes}
        assert texts == {name: text for name, text in expected.items() if text is not None}


def model_of(game, events, strict):
    ends = [event.deal_ended for event in events if event.HasField("deal_ended")]
    secrets, seals = {}, {}
    for end in ends:
        number = end.deal_number
        audit = read_proof(game.proof(number, audit=True))
        if audit.openings:
            seals[number] = [opening.card for opening in audit.openings]
        given = [e.deal_seeded for e in audit.game_events if e.deal_seeded.deal_number]
        revealed = {one.player_id: one.seed for one in given[1:]}  # Only the first seed is plain.
        pledges = [one for e in audit.game_events for one in e.seeds_closed.pledges]
        seeds = [one.seed for one in given[:1]] + [revealed[one.player_id] for one in pledges]
        secrets[number] = (bytes.fromhex(end.secret), seeds)
    return Model(events[0].game_created, codes(ends[0].stack), secrets, seals, strict)


def rebuilt_views(events, viewer):
    view, views = v1.Game(), {}
    for event in events:
        croupier.apply_event(view, event, created=events[0], **side(viewer))
        views[event.number] = v1.Game.FromString(view.SerializeToString())
    return views


def check_against_model(game, log, strict=STRICT):
    """Return the model as the game ended."""
    if not game.get().sealed:
        game.play(steps.new_deal(reveal=True))
    game.delete()
    events = {viewer: list(game.events(**side(viewer))) for viewer in SIDES}
    rebuilt = {viewer: rebuilt_views(events[viewer], viewer) for viewer in SIDES}
    model = model_of(game, events[""], strict)
    every_card = Counter(card.code for pile in model.piles.values() for card in pile)
    for play, player, reason, views in log:
        try:
            model, expected = model.after(play, player), None
        except Refused as refusal:
            (expected,) = refusal.args
        assert reason == expected, play
        assert Counter(card.code for pile in model.piles.values() for card in pile) == every_card
        for viewer, view in views.items():
            assert list(faces(view).items()) == list(model.view(viewer).items())
            view.ClearField("id")
            view.ClearField("create_time")
            assert rebuilt[viewer][view.last_event] == view
    assert 5 < sum(reason is None for _, _, reason, _ in log) < len(log)
    return model


def verified_proofs(game, key):
    """Every viewer's proof of every deal, once both verifying functions have accepted it."""
    for viewer in VIEWERS:
        events = list(game.events(viewer=viewer))
        *deals, _ = croupier.verify(events)
        for deal in deals:
            assert (deal.verdict, deal.withheld) == (
                "partial" if deal.cards else "unchecked",
                False,
            )
            assert not (deal.sealed and deal.cards)
            signed = game.proof(deal.number, viewer=viewer)
            report = croupier.verify_proof(signed, public_key=key, seen=events)
            assert report.caveats[0].startswith("No seed" if report.cards else "No card was shown")
            yield read_proof(signed)


@pytest.mark.parametrize("seed", range(effort.count(2, 30)))
def test_random_plays_do_what_the_plain_model_does(client, seed):
    rng = random.Random(seed)
    game = random_game(client, rng, seed)
    check_against_model(game, play_at_random(game, rng, 50, random_step), strict=())


@pytest.mark.parametrize("seed", range(effort.count(len(CONTENTS), 40)))
def test_so_do_plays_with_secret_places_lasting_changes_and_starting_cards(client, seed):
    rng = random.Random(seed)
    game = random_extended_game(client, rng, seed)
    check_against_model(game, play_at_random(game, rng, 50, random_extended_step))
    assert list(verified_proofs(game, client.public_key()))


def test_sealed_deals_verify_and_open_exactly_the_cards_that_each_viewer_saw(client):
    rng, deals, games, key = random.Random(1), 0, 0, client.public_key()
    while deals < effort.count(15, 200):
        game = random_extended_game(client, rng, games := games + 1, sealed=True)
        log = play_at_random(game, rng, 40, random_extended_step, new_deals=0.3)
        model = check_against_model(game, log)  # It deletes the game, often in mid-deal.
        opened = {
            (proof.number, proof.viewer, opening.card)
            for proof in verified_proofs(game, key)
            for opening in proof.openings
        }
        assert opened == model.seen
        deals += model.deals
