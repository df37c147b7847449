"""How hard a test tries. `make test` takes the quick counts, and `make test-all` the full ones."""

import os

THOROUGH = bool(os.environ.get("CROUPIER_TEST_ALL"))


def count(quick, full):
    return full if THOROUGH else quick
