"""Working through many itemsets a part at a time."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from huim.search.data import Found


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
