"""Under a publication, PostgreSQL refuses to update or delete in a table that has no key."""

import pytest

import croupier
from tests.harness.databases import execute
from tests.harness.servers import Server

KEYLESS = """
    SELECT relname FROM pg_class
    WHERE relnamespace = 'croupier'::regnamespace AND relkind = 'r' AND relreplident = 'd'
    AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)
"""


@pytest.mark.long
def test_a_first_start_works_under_a_publication_of_all_tables(postgres):
    url = postgres.new_database()
    execute(url, "CREATE PUBLICATION everything FOR ALL TABLES")
    with Server(url) as server, croupier.Client(server.address) as client:
        deck, hand = client.create_deck(), client.create_hand()
        deck.deal([hand], count=5)
        assert deck.gather().remaining == 52
        hand.delete()
    assert execute(url, KEYLESS) == []
