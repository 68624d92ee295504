"""The steps before any engine starts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from huim.compiled import kernel
from huim.search.data import Baskets
from huim.search.words import gains_of
from huim.support.arrays import Array, Flags, Ints, positions_in, starts_of

ITEM = np.dtype(
    [("gains", np.int64), ("count", np.int64), ("twu", np.int64), ("least", np.int64)], align=True
)


class Survey(NamedTuple):
    """What one pass over the baskets tells."""

    gains: Ints  # each item's positive utilities, summed
    counts: Ints
    twu: Ints  # the gains of the baskets that have the item, so the most that an itemset with it can earn
    has_loss: Flags
    longest: int  # the most items in a basket
    richest: Ints  # the gains in the basket that has the most


def survey(baskets: Baskets) -> Survey:
    items = np.zeros(baskets.n_items, ITEM)
    longest, begin, end = _survey(baskets, items)
    richest = baskets.utilities[begin:end]
    return Survey(
        items["gains"], items["count"], items["twu"], items["least"] < 0, longest, richest[richest > 0]
    )


def without(baskets: Baskets, items: Sequence[int]) -> Baskets:
    """Take these items out of every basket. Emptied baskets stay."""
    return keeping(baskets, ~_marked(baskets, items), len(baskets.items)) if items else baskets


def keeping(baskets: Baskets, kept: Flags, most_entries: int) -> Baskets:
    """Keep only the marked items in every basket."""
    items, utilities = np.empty(most_entries + 1, np.int32), np.empty(most_entries + 1, np.int64)
    starts = np.zeros(baskets.size + 1, np.int64)
    _copy_kept(baskets, kept, Baskets(starts, items, utilities, baskets.n_items))
    return Baskets(starts, items[: starts[-1]], utilities[: starts[-1]], baskets.n_items)


def given(baskets: Baskets, items: Sequence[int]) -> tuple[Baskets, Ints]:
    """Return the rest of each basket that has all these items, and what the items earn in it."""
    if not items:
        return baskets, np.zeros(baskets.size, np.int64)
    wanted = np.flatnonzero(_marked(baskets, items)[baskets.items])
    rows, hits = np.unique(np.searchsorted(baskets.starts, wanted, side="right") - 1, return_counts=True)
    earned = np.diff(starts_of(baskets.utilities[wanted])[starts_of(hits)])
    rows, earned = rows[hits == len(items)], earned[hits == len(items)]
    lengths = baskets.starts[rows + 1] - baskets.starts[rows]
    entries = positions_in(baskets.starts[rows], lengths)
    chosen = Baskets(starts_of(lengths), baskets.items[entries], baskets.utilities[entries], baskets.n_items)
    return without(chosen, items), earned


def _marked(baskets: Baskets, items: Sequence[int]) -> Flags:
    marked = np.zeros(baskets.n_items, bool)
    marked[list(items)] = True
    return marked


@kernel
def _survey(baskets: Baskets, items: Array) -> tuple[int, int, int]:
    """Add up the items. Return the most items in a basket, and where the richest one begins and ends."""
    longest = most = richest_begin = richest_end = 0
    for basket in range(len(baskets.starts) - 1):
        begin, end = baskets.starts[basket], baskets.starts[basket + 1]
        gains = gains_of(baskets.utilities[begin:end])
        longest = max(longest, end - begin)
        if gains > most:
            most, richest_begin, richest_end = gains, begin, end
        for entry in range(begin, end):
            item, utility = items[baskets.items[entry]], baskets.utilities[entry]
            item.gains += max(0, utility)
            item.count += 1
            item.twu += gains
            item.least = min(item.least, utility)
    return longest, richest_begin, richest_end


@kernel
def _copy_kept(baskets: Baskets, kept: Flags, fewer: Baskets) -> None:
    size = 0
    for basket in range(len(baskets.starts) - 1):
        for entry in range(baskets.starts[basket], baskets.starts[basket + 1]):
            item = baskets.items[entry]
            fewer.items[size], fewer.utilities[size] = item, baskets.utilities[entry]
            size += kept[item]
        fewer.starts[basket + 1] = size
