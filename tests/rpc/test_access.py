from contextlib import closing

import pytest
import trustme

import croupier
from tests.expect import refused
from tests.servers import Server, add_key, eventually, run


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


@pytest.fixture
def tls_files(tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other-ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    return tmp_path


def test_the_sdk_and_the_terminal_take_a_key_and_a_ca_file(tls_files):
    database, ca_file = tls_files / "croupier.db", tls_files / "ca.pem"
    key = add_key(database, "acme")
    flags = ["--tls-cert", tls_files / "cert.pem", "--tls-key", tls_files / "key.pem"]
    with Server(database, *flags) as server:
        with croupier.Client(server.address, api_key=key, ca_file=ca_file) as client:
            assert client.parse_cards("AS")
        for distrust in ({}, {"ca_file": tls_files / "other-ca.pem"}):
            client = croupier.Client(server.address, api_key=key, timeout=0.5, **distrust)
            with client, pytest.raises((croupier.UnavailableError, croupier.DeadlineExceededError)):
                client.parse_cards("AS")
        flags = ["--address", server.address, "--ca-file", ca_file]
        assert (
            "2 cities" in run("croupier", "requirements", "2C", *flags, CROUPIER_API_KEY=key).stdout
        )
        assert "needs a live API key" in run("croupier", "requirements", "2C", *flags).stderr


@pytest.mark.parametrize(
    ("cert", "key", "saying"),
    [("ca.pem", "key.pem", "not a certificate and its"), ("none.pem", "key.pem", "Cannot read")],
)
def test_a_bad_certificate_is_one_clear_line(tls_files, cert, key, saying):
    flags = ["--tls-cert", tls_files / cert, "--tls-key", tls_files / key]
    flags += ["--listen", "127.0.0.1:0", "--database", tls_files / "croupier.db"]
    refusal = run("croupier-server", *flags)
    assert (refusal.returncode, len(refusal.stderr.splitlines())) == (1, 1)
    assert saying in refusal.stderr
