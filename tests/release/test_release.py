"""What users stored with a release still opens. Change the product to pass these, not the files."""

import json
import shutil

import pytest
from google.protobuf import json_format

import croupier
from croupier import v1
from croupier.fairness import load_evidence, load_proof, read_proof, verify_evidence
from tests.cli.in_process import command
from tests.harness.expect import refused
from tests.harness.servers import Server, eventually, run
from tests.release.record_database import answers
from tests.release.recorded import HERE, keep_from_pruning


def only_as_in(old, new):
    """A reply less the fields that have been added since `old` was recorded."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: only_as_in(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_as_in, old, new))
    return new


def same_answer(old, new):
    """A proof is signed afresh, and may hold its secret in another field, so compare it as read."""
    if "signedProof" in old:
        old, new = (
            json_format.MessageToDict(read_proof(load_proof(json.dumps(one)))) for one in (old, new)
        )
    return only_as_in(old, new) == old


def check_what_an_upgrade_works_out(client):
    table = client.find_table("table")
    assert [one.key for one in client.list_tables(player_id="ada")] == ["table", "timed"]
    events, current = list(table.events()), 0
    for event in events:
        current = event.round_started.round or current
        assert event.round == current
    assert current > 1
    assert all(next(table.events(after=one.number - 1)) == one for one in events[::7])
    rounds = [event for number in range(1, current + 1) for event in table.events(round=number)]
    assert rounds == events[1:]
    for shoe in croupier.verify(events):
        proved = croupier.verify_proof(table.proof(shoe.number), seen=events)
        assert (proved.verdict, proved.payouts_checked) == (shoe.verdict, True)
    for view in client.list_games():
        check_a_stored_game(client.game(view.id), view)


def check_a_stored_game(game, view):
    events = list(game.events(viewer="ada"))
    for deal in croupier.verify(events):
        proved = croupier.verify_proof(game.proof(deal.number, viewer="ada"), seen=events)
        is_shown = deal.ended and not deal.withheld and proved.cards
        assert proved.verdict == ("partial" if is_shown else "unchecked")
    kept, history = v1.Game(), list(game.events(house=True))
    for event in history:
        croupier.apply_event(kept, event, created=history[0], house=True)
    now = game.get(house=True)
    assert (kept.piles, kept.notes) == (now.piles, now.notes)
    assert all(note.text for note in now.notes)
    for pile in now.piles:
        is_seen = pile.seen_by.everyone or bool(pile.seen_by.players)
        assert all(bool(card.code) == (is_seen or card.face_up) for card in pile.cards)
    with refused("STALE_VERSION"):
        game.play(note="", expected_version=1, unchanged_piles="ada")


@pytest.mark.parametrize("released", sorted(HERE.glob("*.sqlite")), ids=lambda path: path.stem)
def test_a_released_database_opens_whole(released, database, tmp_path):
    path = shutil.copy(released, tmp_path / "croupier.db")
    keep_from_pruning(path)
    assert "things=77" in run("croupier-server", "keys", "list", "--database", path).stdout
    if database.startswith("postgresql:"):
        assert (
            run("croupier-server", "copy-to-postgres", database, "--database", path).returncode == 0
        )

    recorded = json.loads(released.with_suffix(".json").read_text())
    with Server(database) as server:
        with croupier.Client(server.address, api_key=recorded["key"]) as client:
            check_what_an_upgrade_works_out(client)
            for kind, fields, reply in recorded["calls"]:
                request = json_format.ParseDict(fields, getattr(v1, kind)())
                assert same_answer(reply, answers(client, request)), kind
            timed = client.find_table("timed")
            eventually(lambda: timed.get().seats[0].hands[0].outcome == v1.OUTCOME_WIN)
        revoked = croupier.Client(server.address, api_key=recorded["revoked"])
        with revoked, refused("UNAUTHENTICATED"):
            revoked.find_deck("deck")


def test_the_released_databases_hold_every_kind_of_event():
    recorded = "".join(path.read_text() for path in HERE.glob("schema-*.json"))
    oneofs = [event.DESCRIPTOR.oneofs_by_name["kind"] for event in (v1.Event, v1.GameEvent)]
    kinds = [field.json_name for oneof in oneofs for field in oneof.fields]
    assert [kind for kind in kinds if f'"{kind}"' not in recorded] == []


def test_a_released_history_file_still_verifies():
    events, last_event = croupier.fairness.load_history((HERE / "history-1.json").read_bytes())
    first, _ = croupier.verify(events, last_event=last_event)
    assert (first.verdict, first.cards, last_event) == ("partial", 7, len(events))


def saved_files(pattern):
    paths = sorted(HERE.rglob(pattern))
    return pytest.mark.parametrize("saved", paths, ids=lambda path: str(path.relative_to(HERE)))


@saved_files("history-*-*.json")
def test_a_released_history_of_a_game_still_verifies(saved):
    events, last_event = croupier.fairness.load_history(saved.read_bytes())
    first = croupier.verify(events, last_event=last_event)[0]
    assert first.ended
    assert first.verdict == ("unchecked" if "sealed" in saved.name else "partial")


@saved_files("history-table.json")
def test_a_released_history_of_a_table_still_verifies(saved):
    events, last_event = croupier.fairness.load_history(saved.read_bytes())
    first = croupier.verify(events, last_event=last_event)[0]
    assert (first.verdict, first.payouts_checked) == ("partial", True)


@saved_files("proof-*.json")
def test_a_released_proof_file_still_verifies(saved):
    signed = croupier.fairness.load_proof(saved.read_bytes())
    assert croupier.verify_proof(signed, public_key=signed.public_key).verdict == "partial"


def test_a_released_evidence_file_is_still_verified():
    key = "c967a0f4feb2e7055e5f5fc20f549d4b4631e116691bc47e7540c53959493377"
    evidence = load_evidence((HERE / "evidence-1.json").read_bytes())
    assert verify_evidence(evidence, public_key=key).verdict == "verified"


def test_a_released_archive_still_adds_up(tmp_path):
    path = shutil.copy(HERE / "feed-1.archive", tmp_path)
    assert len(command("feed", path).stdout.splitlines()) == 210
    report = json.loads(command("report", path, "--json").stdout)
    sums = {line["bet"]: (line["initial"], line["staked"], line["paid"]) for line in report["bets"]}
    assert (report["rounds"], report["complete"]) == (5, True)
    assert sums == {"main": (515, 633, 793), "21+3": (62, 62, 18), "perfect_pairs": (78, 78, 7)}
