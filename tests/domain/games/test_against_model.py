"""Random plays on a real server, checked afterwards, when the secrets are out."""

import random
from collections import Counter

import pytest

import croupier
from croupier import steps
from tests.domain.games.model import Model, Refused, faces
from tests.domain.games.random_steps import CONTENTS, VIEWERS, random_game, random_step
from tests.domain.games.rebuild import views_by_version
from tests.harness import effort
from tests.harness.expect import codes


def play_at_random(game, rng, plays):
    """For each play: its steps, its viewer, any reason for refusing it, and every view after it."""
    all_codes = codes(next(game.events()).game_created.cards)
    views, log = {viewer: game.get(viewer=viewer) for viewer in VIEWERS}, []
    for number in range(plays):
        viewer, reason = rng.choice(VIEWERS), None
        play = [random_step(rng, views[viewer], all_codes) for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.1:
            play.insert(rng.choice([0, 1, len(play)]), steps.new_deal())
        seeded = number % 15 == 0 and len(views[""].next_deal.seeds) < 4
        if seeded:
            game.add_seed("ada", f"seed {number}")
        try:
            reply = game.play(*play, viewer=viewer, note=rng.choice([None, "", f"turn {number}"]))
        except croupier.CroupierError as error:
            reason = error.reason
        before, views = views, {viewer: game.get(viewer=viewer) for viewer in VIEWERS}
        if reason:
            assert seeded or views == before
        else:
            assert (reply, reply.version) == (views[viewer], before[""].version + 1 + seeded)
        log.append((play, viewer, reason, views))
    return log


def model_of(events):
    seeds = {e.deal_started.deal_number: list(e.deal_started.seeds) for e in events}
    ends = [event.deal_ended for event in events if event.HasField("deal_ended")]
    secrets = {end.deal_number: (bytes.fromhex(end.secret), seeds[end.deal_number]) for end in ends}
    return Model(events[0].game_created, codes(ends[0].stack), secrets)


@pytest.mark.parametrize("seed", range(effort.count(len(CONTENTS), 60)))
def test_random_plays_do_what_the_plain_model_does(client, seed):
    rng = random.Random(seed)
    game = random_game(client, rng, seed)
    log = play_at_random(game, rng, 50)
    game.delete()
    events = {viewer: list(game.events(viewer=viewer)) for viewer in VIEWERS}
    rebuilt = {viewer: views_by_version(events[viewer], viewer) for viewer in VIEWERS}
    model = model_of(events[""])
    every_card = Counter(codes(model.created.cards))

    for play, player, reason, views in log:
        try:
            model, expected = model.after(play, player), None
        except Refused as refusal:
            (expected,) = refusal.args
        assert reason == expected, play
        assert Counter(card.code for pile in model.piles.values() for card in pile) == every_card
        for viewer, view in views.items():
            assert faces(view) == model.view(viewer)
            view.ClearField("id")
            view.ClearField("create_time")
            assert rebuilt[viewer][view.version] == view
    assert 5 < sum(reason is None for _, _, reason, _ in log) < len(log)
