import pytest

from tests.harness.databases import stored_for_a_draw


@pytest.mark.long
def test_a_draw_from_eight_packs_stores_under_a_kilobyte(each_server, each_client):
    assert 0 < stored_for_a_draw(each_client, each_server.database) < 1000
