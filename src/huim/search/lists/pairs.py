"""The EUCS, RTWU and ESCS tables, in one sparse triangle.

Row `x` has the items after `x` that share a basket with it. A pair whose TWU is below every threshold is
left out: the EUCS test would refuse it anywhere.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from huim.compiled import inlined, kernel
from huim.compiled.primitives import LANES
from huim.search.lists.first import FirstLists, Rows
from huim.search.lists.layout import Entries, part_of
from huim.search.lists.stages import Stages, pieces
from huim.search.vectors import sort_distinct
from huim.support.arrays import Codes, Ints, starts_of
from huim.support.machine import require_memory

BYTES_PER_PAIR = 24
BLOCK = 128

WIDTH = 3
EUCS, RTWU, ESCS = range(WIDTH)


class Pairs(NamedTuple):
    items: Codes  # the second item, ascending within a row
    eucs: Ints
    rtwu: Ints
    escs: Codes


class Table(NamedTuple):
    """Row `x` is `pairs[starts[x]:starts[x + 1]]`."""

    starts: Ints
    pairs: Pairs


class RowSums(NamedTuple):
    """Room to count one row."""

    sums: Ints  # `WIDTH` words for each second item, all zero between rows
    met: Ints  # the second items, as they turn up
    ordered: Ints
    starts: Ints  # these three describe a block of baskets
    gains: Ints
    last_items: Ints


def new_pairs(size: int) -> Pairs:
    items, escs = np.zeros((2, size), np.int32)
    eucs, rtwu = np.zeros((2, size), np.int64)
    return Pairs(items, eucs, rtwu, escs)


def pair_table(first: FirstLists, least: int) -> Stages[Table]:
    """Count the pairs, some rows at a time, and keep those whose TWU is at least `least`."""
    n_items = len(first.codes)
    sizes = np.zeros(n_items, np.int64)

    def count(begin: int, end: int) -> Pairs:
        require_memory(BYTES_PER_PAIR * int(sizes.sum()))  # Putting the parts together copies them.
        pairs = new_pairs(np.minimum(first.followers[begin:end], n_items).sum())
        met, ordered = np.empty((2, n_items + LANES), np.int64)
        row_sums = RowSums(np.zeros(WIDTH * n_items, np.int64), met, ordered, *np.empty((3, BLOCK), np.int64))
        size = _count_rows(first, begin, end, least, row_sums, pairs, sizes)
        return Pairs._make(np.array(column[:size]) for column in pairs)

    parts = yield [partial(count, *cut) for cut in pieces(starts_of(first.followers), n_items)]
    return Table(starts_of(sizes), Pairs._make(map(np.concatenate, zip(*parts, strict=True))))


@kernel
def _count_rows(
    first: FirstLists, begin: int, end: int, least: int, row_sums: RowSums, pairs: Pairs, sizes: Ints
) -> int:
    """Put these rows into `pairs` and their lengths into `sizes`. Return their total length."""
    sums, met, size = row_sums.sums, row_sums.met, 0
    for x in range(begin, end):
        n_met = kept = 0
        start, stop = first.heads.starts[x], first.heads.starts[x] + first.heads.sizes[x]
        for block in range(start, stop, BLOCK):
            entries = part_of(first.entries, block, min(BLOCK, stop - block))
            n_met = _count_baskets(x, entries, first.rows, row_sums, n_met)
        for y in met[:n_met]:
            met[kept] = y
            if sums[WIDTH * y + EUCS] >= least:
                kept += 1
            else:
                _take(sums, y)
        sort_distinct(met, kept, row_sums.ordered)
        for y in row_sums.ordered[:kept]:
            pairs.items[size] = y
            pairs.eucs[size], pairs.rtwu[size], pairs.escs[size] = _take(sums, y)
            size += 1
        sizes[x] = kept
    return size


@inlined
def _count_baskets(x: int, entries: Entries, rows: Rows, row_sums: RowSums, n_met: int) -> int:
    """Add up the pairs that begin with `x` in these baskets. Return how many second items it has now met."""
    # The baskets lie far apart. A loop with no branches lets the processor wait for many of them at once.
    for turn, tid in enumerate(entries.tids):
        row_sums.starts[turn], row_sums.gains[turn] = rows.starts[tid], rows.gains[tid]
        row_sums.last_items[turn] = rows.items[rows.starts[tid]]
    for turn in range(len(entries.tids)):
        whole, from_x = row_sums.gains[turn], max(0, entries.itemutils[turn]) + entries.rutils[turn]
        place, y = row_sums.starts[turn], row_sums.last_items[turn]
        while y != x:
            sums = row_sums.sums[WIDTH * y :]
            row_sums.met[n_met] = y
            n_met += sums[ESCS] == 0
            sums[EUCS] += whole
            sums[RTWU] += from_x
            sums[ESCS] += 1
            place += 1
            y = rows.items[place]
    return n_met


@inlined
def _take(sums: Ints, y: int) -> tuple[int, int, int]:
    """Return an item's sums, and clear them."""
    own = sums[WIDTH * y :]
    taken = own[EUCS], own[RTWU], own[ESCS]
    own[EUCS] = own[RTWU] = own[ESCS] = 0
    return taken
