"""The papers' two scans of the data: the order of the items, and then the list of each."""

from functools import partial
from typing import NamedTuple

import numpy as np

from huim.compiled import inlined, kernel
from huim.search.data import MAX_TOTAL, Baskets
from huim.search.goal import Goal
from huim.search.lists.layout import Entries, Heads, new_entries, new_heads
from huim.search.lists.stages import Stages, pieces
from huim.search.scratch import scratch
from huim.support.arrays import Array, Codes, Ints, starts_of


class Ranking(NamedTuple):
    codes: Ints  # each rank's item code
    cuts: list[tuple[int, int]]  # ranges of baskets
    counts: Array  # for each range and rank: how many baskets have the item


class Rows(NamedTuple):
    """The baskets without the dropped items. Basket `b` begins at `starts[b]`, and its items descend."""

    starts: Ints
    items: Codes
    sizes: Codes
    gains: Ints  # each basket's


class FirstLists(NamedTuple):
    """The lists of single items. List `x` is that of the item of rank `x`."""

    heads: Heads
    entries: Entries
    codes: Ints
    rows: Rows
    followers: Ints  # how many items come after each, summed over its baskets


def rank_items(baskets: Baskets, goal: Goal) -> Stages[Ranking]:
    """Drop the items that no answer can have, and order the others by TWU, or as a `part` does."""
    cuts = pieces(baskets.starts, baskets.n_items)
    twus, counts = (np.zeros((len(cuts), baskets.n_items), kind) for kind in (np.int64, np.int32))
    yield [partial(_weigh_items, baskets, *cut, twus[piece], counts[piece]) for piece, cut in enumerate(cuts)]
    twu, supports = twus.sum(axis=0), counts.sum(axis=0)
    least = goal.thresholds.min(where=supports > 0, initial=MAX_TOTAL)
    codes = np.flatnonzero((twu >= least) & (supports >= max(1, goal.min_support)))
    codes = codes[np.argsort((twu if goal.part is None else goal.part.rank)[codes], kind="stable")]
    return Ranking(codes, cuts, counts[:, codes])


def first_lists(baskets: Baskets, ranking: Ranking) -> Stages[FirstLists]:
    """Make the lists. Each range of baskets fills its own stretch of every list."""
    codes, cuts, counts = ranking
    heads = new_heads(len(codes))
    heads.items[:], heads.sizes[:] = np.arange(len(codes)), counts.sum(axis=0)
    heads.starts[:] = starts_of(heads.sizes)[:-1]
    entries = new_entries(int(heads.sizes.sum()))
    sizes, gains = np.zeros(baskets.size, np.int32), np.zeros(baskets.size, np.int64)
    rows = Rows(baskets.starts, scratch(len(baskets.items), np.int32), sizes, gains)
    ranks = np.full(baskets.n_items, -1, np.int32)
    ranks[codes] = heads.items

    def fill(begin: int, end: int, starts: Ints) -> Array:
        sums = np.empty((3, len(codes)), np.int64)
        _fill_lists(baskets, begin, end, ranks, starts, starts.copy(), entries, rows, *sums)
        return sums

    stretches = np.ascontiguousarray(heads.starts + counts.cumsum(axis=0) - counts)
    sums = yield [partial(fill, *cut, starts) for cut, starts in zip(cuts, stretches, strict=True)]
    heads.utilities[:], heads.bounds[:], followers = np.sum(sums, axis=0)
    return FirstLists(heads, entries, codes, rows, followers)


@kernel
def _weigh_items(baskets: Baskets, begin: int, end: int, twu: Ints, counts: Codes) -> None:
    for tid in range(begin, end):
        start, stop = baskets.starts[tid], baskets.starts[tid + 1]
        gains = 0
        for utility in baskets.utilities[start:stop]:
            gains += max(0, utility)
        for item in baskets.items[start:stop]:
            twu[item] += gains
            counts[item] += 1


@kernel
def _fill_lists(
    baskets: Baskets,
    begin: int,
    end: int,
    ranks: Codes,
    starts: Ints,
    ends: Ints,
    entries: Entries,
    rows: Rows,
    utilities: Ints,
    bounds: Ints,
    followers: Ints,
) -> None:
    """Deal these baskets' entries to the lists, and then rebuild the baskets from the last item down."""
    for tid in range(begin, end):
        for entry in range(baskets.starts[tid], baskets.starts[tid + 1]):
            x = ranks[baskets.items[entry]]
            if x >= 0:
                entries.tids[ends[x]], entries.itemutils[ends[x]] = tid, baskets.utilities[entry]
                ends[x] += 1
    for x in range(len(starts) - 1, -1, -1):
        utilities[x], bounds[x], followers[x] = _add_to_rows(x, starts[x], ends[x], entries, rows)


@inlined
def _add_to_rows(x: int, start: int, end: int, entries: Entries, rows: Rows) -> tuple[int, int, int]:
    """Put `x` into its baskets. What a basket had gained before that is the entry's `rutil`."""
    utility = bound = followers = 0
    for entry in range(start, end):
        tid, itemutil = entries.tids[entry], entries.itemutils[entry]
        rutil, size = rows.gains[tid], rows.sizes[tid]
        entries.rutils[entry] = rutil
        rows.items[rows.starts[tid] + size] = x
        rows.gains[tid], rows.sizes[tid] = rutil + max(0, itemutil), size + 1
        utility += itemutil
        bound += max(0, itemutil + rutil)
        followers += size
    return utility, bound, followers
