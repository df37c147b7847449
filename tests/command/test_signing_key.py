"""Rotating the signing key beside running servers."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

import croupier
from croupier import v1
from tests.harness.databases import execute, file_bytes, is_postgres
from tests.harness.expect import refused
from tests.harness.servers import administer, run


@pytest.mark.long
def test_rotation_ends_old_tokens_and_keeps_old_proofs_checkable(casino):
    database, table = casino.database, casino.one.create_table(players={"ada": 100})
    old_keys, old_proof = casino.one.public_keys(), table.proof(1)
    ((old_private_key,),) = execute(database, "SELECT private_key FROM signing_key")
    hers = casino.connect(casino.one.create_token(table, "ada")).table(table.id)
    watch = hers.watch(after=table.get().last_event, timeout=30)
    table.seat("ada").add_chips(1)
    assert next(watch).HasField("chips_added")

    started = time.time()
    new_key = bytes.fromhex(administer(database, "signing-key", "rotate"))
    renewed = casino.connect(casino.one.create_token(table, "ada"))
    assert renewed.public_keys() == casino.one.public_keys() == [new_key, *old_keys]
    with refused("UNAUTHENTICATED"):
        next(watch)
    with refused("UNAUTHENTICATED"):
        hers.get()

    assert table.proof(1).public_key == new_key != old_keys[0]
    croupier.verify_proof(old_proof, public_key=renewed.public_keys())
    with pytest.raises(croupier.VerificationError):
        croupier.verify_proof(old_proof, public_key=new_key)
    assert len(execute(database, "SELECT private_key FROM signing_key")) == 1
    assert is_postgres(database) or old_private_key not in file_bytes(database)

    present, earlier, *_ = map(str.split, administer(database, "signing-key", "list").splitlines())
    assert (present, earlier[:2]) == ([new_key.hex(), "in", "use"], [old_keys[0].hex(), "retired"])
    reply = renewed.stubs.proof.GetPublicKey(v1.GetPublicKeyRequest(), metadata=renewed.metadata)
    retired = reply.earlier_keys[0].retire_time.seconds
    assert started - 1 <= retired == datetime.fromisoformat(earlier[2]).timestamp() <= time.time()


def test_a_token_gets_no_proof_by_a_key_that_is_newer_than_itself(casino):
    """Its player could not know that key, and so would find an honest proof false."""
    table, signers = casino.one.create_table(players={"ada": 100}), set()
    key = casino.one.public_key()
    hers = casino.connect(casino.one.create_token(table, "ada")).table(table.id)
    with ThreadPoolExecutor(1) as pool:
        rotation = pool.submit(administer, casino.database, "signing-key", "rotate")
        with refused("UNAUTHENTICATED"):
            while not (rotation.done() and rotation.exception()):
                signers.add(hers.proof(1).public_key)
    assert signers == {key}
    renewed = casino.connect(casino.one.create_token(table, "ada")).table(table.id)
    assert renewed.proof(1).public_key.hex() == rotation.result().strip()


@pytest.mark.long
def test_a_rotation_that_was_interrupted_shows_nothing_and_can_be_run_again(casino):
    keys = casino.one.public_keys()
    execute(casino.database, "INSERT INTO earlier_keys SELECT id, ?, 0 FROM signing_key", keys[0])
    assert casino.one.public_keys() == keys
    new_key = bytes.fromhex(administer(casino.database, "signing-key", "rotate"))
    assert casino.one.public_keys() == [new_key, *keys]


@pytest.mark.long
@pytest.mark.parametrize("command", ["signing-key rotate", "signing-key list", "erase acme ada"])
def test_a_mistyped_path_does_not_become_a_database(tmp_path, command):
    done = run("croupier-server", *command.split(), "--database", tmp_path / "typo.db")
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (1, "", [])
    assert "There is no database" in done.stderr
