"""What a cluster's workers are sent. Every version keeps `run_if_same` and its arguments."""

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from croupier_server.domain.errors import Reason, Refusal


@cache
def version() -> str:
    """The release, and a digest of the code that decides what a seed gives."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256()
    sources = [*package.glob("analysis/**/*.py"), *package.glob("domain/**/*.py")]
    for text in sorted(source.read_text("utf-8") for source in sources):
        digest.update(text.encode())
    return f"{metadata.version('croupier')}+{digest.hexdigest()[:8]}"


def parcel(work: Callable[[], object]) -> bytes:
    """Unpickling this does the work, and gives its pickled result.

    So Dask is sent only bytes and `pickle.loads`. Sent a function that it can't import, a worker
    would drop out of the cluster; this way the job fails, with the reason.
    """
    return pickle.dumps(_Parcel(pickle.dumps(work)))


@dataclass(frozen=True)
class _Parcel:
    work: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return run_if_same, (version(), self.work)


def run_if_same(servers_version: str, work: bytes) -> bytes:
    """Checked for every job, since workers come and go. Another version might misread `work`."""
    if servers_version != version():
        raise Refusal(
            Reason.CLUSTER_UNAVAILABLE,
            f"A worker of the cluster runs Croupier {version()}, and the server runs "
            f"{servers_version}; install the same version on both, and restart them.",
        )
    return pickle.dumps(pickle.loads(work)())
