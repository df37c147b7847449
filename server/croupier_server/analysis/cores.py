"""How many cores this process can keep busy. A container may see more than its quota allows."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath


def usable_cores(root: Path = Path("/")) -> int:
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min([cores, *(math.ceil(quota) for quota in cpu_quotas(root))])


def cpu_quotas(root: Path) -> Iterator[float]:
    """The CPU quota, in cores, of this process's cgroup and each cgroup above it that has one."""
    for folder in _control_groups(root):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # v2, v1
            # Without a quota the file is missing, or says "max" or -1.
            with suppress(OSError, ValueError):
                words = " ".join((folder / name).read_text() for name in names).split()
                quota, period = map(int, words)
                if quota > 0 and period > 0:
                    yield quota / period


def _control_groups(root: Path) -> Iterator[Path]:
    """The folders of this process's cgroup and its ancestors, up to the top of the mount.

    In a container, the top may be the process's own cgroup, whatever path /proc gives for it.
    """
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = PurePosixPath(path.lstrip("/"))
                for mount in {controllers, controllers and "cpu"}:
                    for above in (group, *group.parents):
                        yield root / "sys/fs/cgroup" / mount / above
