"""Each method declares the fields of its request that name things."""

import re

import pytest

from croupier_server.rpc.services import SERVICES
from croupier_server.store.kinds import KINDS

METHODS = [method for service in SERVICES for method in service.methods.values()]
NAMES_A_THING = re.compile(rf"(\w+_)?({'|'.join(KINDS)})_ids?")


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.descriptor.name)
def test_every_id_is_declared_in_the_order_that_stored_request_ids_depend_on(method):
    fields = [field.name for field in method.descriptor.input_type.fields]
    assert list(method.names) == [name for name in fields if NAMES_A_THING.fullmatch(name)]
