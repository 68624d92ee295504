"""How extended utility lists lie in memory.

An entry of the list of `Px` is `(tid, iutil, itemutil, rutil)`. Its `tid` is its place in the list of `P`,
or the basket's number if `P` is empty. The lists that extend `P` all have the same `iutil` for a `tid`,
so those are kept once, in an array that `tid` indexes. `rutil` counts gains only.
"""

from typing import NamedTuple

import numpy as np

from huim.compiled import inlined
from huim.search.scratch import scratch
from huim.support.arrays import Codes, Ints


class Entries(NamedTuple):
    tids: Codes  # ascending within a list
    itemutils: Ints
    rutils: Ints


class Heads(NamedTuple):
    """For each list: its last item, where its entries are, and their sums."""

    items: Codes
    starts: Ints
    sizes: Codes
    utilities: Ints  # of iutil + itemutil
    prefix_gains: Ints  # of max(0, iutil)
    bounds: Ints  # of max(0, iutil + itemutil + rutil)


def new_entries(size: int) -> Entries:
    return Entries(scratch(size, np.int32), scratch(size), scratch(size))


def new_heads(size: int) -> Heads:
    items, sizes = np.zeros((2, size), np.int32)
    starts, utilities, prefix_gains, bounds = np.zeros((4, size), np.int64)
    return Heads(items, starts, sizes, utilities, prefix_gains, bounds)


@inlined
def part_of(entries: Entries, start: int, size: int) -> Entries:
    end = start + size
    return Entries(entries.tids[start:end], entries.itemutils[start:end], entries.rutils[start:end])


@inlined
def seek(values: Codes, at: int, end: int, wanted: int) -> int:
    """Return the first place from `at` with a value of at least `wanted`, or `end`."""
    if at == end:
        return end
    # Values ascend by at least 1, so the answer is no further off than the difference.
    span = min(end - at, wanted - values[at])
    while span > 0:
        half = span >> 1
        at += (span - half) * (values[at + half] < wanted)
        span = half
    return at
