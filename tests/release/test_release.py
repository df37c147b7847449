"""What has been released keeps working. Change the product to pass these, never the files here."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from google.protobuf import json_format

import croupier
from croupier import v1
from croupier_server.store.clock import now
from tests.harness.expect import refused
from tests.harness.servers import BIN, ROOT, Server, eventually, run
from tests.release import surface
from tests.release.record_database import HERE, answers


def breaking(protos, released=HERE / "contract.binpb"):
    command = [BIN / "buf", "breaking", protos, "--against", released]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("released", sorted(HERE.glob("*.binpb")), ids=lambda path: path.stem)
def test_the_contract_breaks_nothing(released):
    assert breaking(ROOT / "proto", released) == (0, "")


def test_a_renamed_field_would_be_noticed(tmp_path):
    card = shutil.copytree(ROOT / "proto", tmp_path / "proto") / "croupier/v1/card.proto"
    card.write_text(card.read_text().replace("string code = 3", "string short = 3"))
    assert "changed name" in breaking(tmp_path / "proto")[1]


def test_every_released_signature_and_flag_is_still_there():
    assert sorted(surface.released() - surface.current()) == []


def test_every_new_signature_and_flag_has_been_promised():
    assert sorted(surface.current() - surface.released()) == []


def only_as_in(old, new):
    """A reply less the fields that have been added since `old` was recorded."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: only_as_in(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_as_in, old, new))
    return new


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
        assert (proved.verified, proved.payouts_checked) == (shoe.verified, True)
    for view in client.list_games():
        check_a_stored_game(client.game(view.id), view)


def check_a_stored_game(game, view):
    events = list(game.events(viewer="ada"))
    for deal in croupier.verify(events):
        proved = croupier.verify_proof(game.proof(deal.number, viewer="ada"), seen=events)
        assert proved.verified == (deal.ended and not deal.withheld)
    with refused("STALE_VERSION"):
        game.play(note="", expected_version=1, unchanged_piles="ada")


@pytest.mark.parametrize("released", sorted(HERE.glob("*.sqlite")), ids=lambda path: path.stem)
def test_a_released_database_opens_whole(released, database, tmp_path):
    path = shutil.copy(released, tmp_path / "croupier.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:  # or upkeep would prune them
        copy.execute("UPDATE requests SET time = ?", [now()])
        copy.execute("UPDATE things SET deleted = ? WHERE deleted IS NOT NULL", [now()])
        if copy.execute("PRAGMA user_version").fetchone() != (1,):
            copy.execute("UPDATE feed SET time = ? WHERE position = 1", [now()])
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
                assert only_as_in(reply, answers(client, request)) == reply, kind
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
    assert (first.verified, first.cards, last_event) == (True, 7, len(events))


@pytest.mark.parametrize("saved", sorted(HERE.glob("proof-*.json")), ids=lambda path: path.stem)
def test_a_released_proof_file_still_verifies(saved):
    signed = croupier.fairness.load_proof(saved.read_bytes())
    assert croupier.verify_proof(signed, public_key=signed.public_key).verified
