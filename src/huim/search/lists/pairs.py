"""The EUCS, RTWU and ESCS tables, in one sparse triangle.

Row `x` has the items after `x` that share a basket with it. A pair whose TWU is below every threshold is
left out: the EUCS test would refuse it anywhere.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from huim.arrays import Codes, Ints, starts_of
from huim.compiled import inlined, kernel
from huim.compiled.primitives import LANES
from huim.search.lists.first import FirstLists
from huim.search.lists.stages import Stages, pieces
from huim.search.words import sort_words


class Pairs(NamedTuple):
    items: Codes  # the second item, ascending within a row
    eucs: Ints
    rtwu: Ints
    escs: Codes


class Table(NamedTuple):
    """Row `x` is `pairs[starts[x]:starts[x + 1]]`."""

    starts: Ints
    pairs: Pairs


def new_pairs(size: int) -> Pairs:
    items, escs = np.zeros((2, size), np.int32)
    eucs, rtwu = np.zeros((2, size), np.int64)
    return Pairs(items, eucs, rtwu, escs)


def pair_table(first: FirstLists, least: int) -> Stages[Table]:
    """Count the pairs, some rows at a time, and keep those whose TWU is at least `least`."""
    n_items = len(first.codes)
    sizes = np.zeros(n_items, np.int64)

    def count(begin: int, end: int) -> Pairs:
        pairs = new_pairs(np.minimum(first.followers[begin:end], n_items).sum())
        met, ordered = np.empty((2, n_items + LANES), np.int64)
        size = _count_rows(first, begin, end, least, new_pairs(n_items), met, ordered, pairs, sizes)
        return Pairs._make(np.array(column[:size]) for column in pairs)

    parts = yield [partial(count, *cut) for cut in pieces(starts_of(first.followers), n_items)]
    return Table(starts_of(sizes), Pairs._make(map(np.concatenate, zip(*parts, strict=True))))


@kernel
def _count_rows(
    first: FirstLists,
    begin: int,
    end: int,
    least: int,
    sums: Pairs,
    met: Ints,
    ordered: Ints,
    pairs: Pairs,
    sizes: Ints,
) -> int:
    """Put these rows into `pairs` and their lengths into `sizes`. Return their total length.

    `sums` is indexed by the second item, and is all zero between rows.
    """
    size = 0
    for x in range(begin, end):
        kept = 0
        for y in met[: _count_row(first, x, sums, met)]:
            if sums.eucs[y] >= least:
                met[kept] = y
                kept += 1
            else:
                sums.eucs[y] = sums.rtwu[y] = sums.escs[y] = 0
        sort_words(met, kept, ordered)
        for y in ordered[:kept]:
            pairs.items[size], pairs.eucs[size] = y, sums.eucs[y]
            pairs.rtwu[size], pairs.escs[size] = sums.rtwu[y], sums.escs[y]
            sums.eucs[y] = sums.rtwu[y] = sums.escs[y] = 0
            size += 1
        sizes[x] = kept
    return size


@inlined
def _count_row(first: FirstLists, x: int, sums: Pairs, met: Ints) -> int:
    """Add up the pairs that begin with `x`. List their second items in `met`, and return how many."""
    heads, entries, rows, n_met = first.heads, first.entries, first.rows, 0
    for entry in range(heads.starts[x], heads.starts[x] + heads.sizes[x]):
        tid = entries.tids[entry]
        whole, from_x = rows.gains[tid], max(0, entries.itemutils[entry]) + entries.rutils[entry]
        for y in rows.items[rows.starts[tid] :]:
            if y == x:
                break
            met[n_met] = y
            n_met += sums.escs[y] == 0
            sums.eucs[y] += whole
            sums.rtwu[y] += from_x
            sums.escs[y] += 1
    return n_met
