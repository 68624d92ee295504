"""What this process may use of the machine."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def cores() -> int:
    """Return how many cores this process may use."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, _container("cpu.max").split())
        count = min(count, -(-quota // period))
    return count


def free_memory() -> int:
    """Return how many more bytes this process can have, within `ulimit` and a container's limit."""
    import psutil

    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for limit, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (most := process.rlimit(limit)[0]) != psutil.RLIM_INFINITY:
                free.append(most - taken)
        for name in ("memory.max", "memory/memory.limit_in_bytes"):
            with suppress(OSError, ValueError):
                free.append(int(_container(name)) - used.rss)
    return min(free)


def _container(name: str) -> str:
    return Path("/sys/fs/cgroup", name).read_text()
