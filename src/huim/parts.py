"""Working through many itemsets a part at a time, on threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from huim.search.data import Found

T = TypeVar("T")
R = TypeVar("R")


def part(found: Found, begin: int, end: int) -> Found:
    """Return a run of itemsets. It shares their items, utilities and counts."""
    starts = found.starts[begin : end + 1]
    items = found.items[starts[0] : starts[-1]]
    return Found(starts - starts[0], items, found.utilities[begin:end], found.counts[begin:end])


def parts(found: Found, items: int) -> Iterator[Found]:
    """Split itemsets into one or more runs of about this many items."""
    cuts = np.searchsorted(found.starts, np.arange(items, len(found.items), items)).tolist()
    inner = sorted(set(cuts) - {found.size})
    return (part(found, begin, end) for begin, end in pairwise([0, *inner, found.size]))


def in_order(work: Callable[[T], R], tasks: Iterable[T], threads: int) -> Iterator[R]:
    """Yield each task's result in turn, while threads work a few tasks ahead."""
    if threads <= 1:
        yield from map(work, tasks)
        return
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
