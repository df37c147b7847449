from collections.abc import Iterator

import pytest

import croupier


@pytest.fixture(scope="session")
def address() -> Iterator[str]:
    with croupier.local_server() as address:
        yield address
