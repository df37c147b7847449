from contextlib import closing

import pytest

import croupier
from tests.harness.expect import refused
from tests.harness.servers import Server, add_key, eventually, run


def keys(database, *arguments):
    done = run("croupier-server", "keys", *arguments, "--database", database)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_owners_share_nothing_but_an_owners_keys_share_everything(database):
    first, second, other = (add_key(database, owner) for owner in ("acme", "acme", "zenith"))
    with (
        Server(database) as server,
        croupier.Client(server.address, api_key=first) as acme,
        croupier.Client(server.address, api_key=second) as colleague,
        croupier.Client(server.address, api_key=other) as zenith,
    ):
        deck = acme.create_deck(key="main", request_id="1")
        deck.draw(request_id="2")
        assert colleague.find_deck("main").id == deck.id
        assert list(zenith.list_decks()) == []
        with refused("DECK_NOT_FOUND"):
            zenith.deck(deck.id).draw(request_id="2")
        own = zenith.create_deck(key="main", request_id="1")
        assert own.id != deck.id
        with refused("HAND_NOT_FOUND"):
            own.deal([acme.create_hand()])


def test_the_first_key_shuts_a_running_server_and_revoking_it_does_not_open_it(database):
    with Server(database) as server, croupier.Client(server.address) as anonymous:
        table_id = anonymous.create_table().id
        key = add_key(database, "default")
        with croupier.Client(server.address, api_key=key) as client:
            watch = client.table(table_id).watch()
            next(watch)
            keys(database, "revoke", keys(database, "list").split()[0])
            with refused("UNAUTHENTICATED"):
                list(watch)
            for caller in (client, anonymous):
                with refused("UNAUTHENTICATED"):
                    caller.create_deck()


def test_a_key_is_stored_only_as_a_hash(tmp_path):
    secret = add_key(tmp_path / "croupier.db", "acme").rpartition("_")[2]
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"acme" in stored
    assert secret.encode() not in stored
    assert bytes.fromhex(secret) not in stored


@pytest.mark.long
def test_quotas_bound_an_owners_things_streams_and_analyses(database):
    key = add_key(database, "acme")
    keys(database, "quota", "acme", "--things", 2, "--streams", 1, "--analyses", 1)
    with Server(database) as server, croupier.Client(server.address, api_key=key) as client:
        table, deck = client.create_table(), client.create_deck()
        with refused("QUOTA_EXCEEDED", "2 stored"):
            client.create_hand()
        deck.delete()
        client.create_hand()
        with closing(client.simulate("vegas", 10**11)) as simulation:
            next(simulation)
            with refused("QUOTA_EXCEEDED", "streams"):
                next(table.watch())
            with refused("QUOTA_EXCEEDED", "analyses"):
                client.house_edge()
        assert eventually(lambda: succeeds(client.house_edge))
        assert next(table.watch()).number == 1


def succeeds(call):
    try:
        return call()
    except croupier.ResourceExhaustedError:
        return None


def test_an_operator_registers_a_key_that_a_secret_store_made(database, tmp_path):
    key, file = "kq3/+Zr8_tV0m1xWb7-PfLh5yNc2DgE9=", tmp_path / "secret"
    file.write_text(f"\ufeff{key}\r\n", encoding="utf-8")
    said = keys(database, "add", "acme", "--from-file", file)
    again = ["keys", "add", "acme", "--from-file", "-", "--database", database]
    assert run("croupier-server", *again, text=key).stdout == said
    assert key not in said + keys(database, "list")
    with Server(database) as server, croupier.Client(server.address, api_key=key) as client:
        watch = client.create_table().watch()
        next(watch)
        assert keys(database, "revoke", key).split()[1] == said.split()[1]
        with refused("UNAUTHENTICATED"):
            list(watch)
    assert "has been revoked" in run("croupier-server", *again, text=key).stderr


@pytest.mark.long
@pytest.mark.parametrize("key", ["", "short", "a" * 40, "0123456789abcdef 0123456789abcdef"])
def test_a_weak_key_is_refused(tmp_path, key):
    flags = ["--from-file", "-", "--database", tmp_path / "croupier.db"]
    refusal = run("croupier-server", "keys", "add", "acme", *flags, text=key)
    assert (refusal.returncode, "32 to 512" in refusal.stderr) == (1, True)
