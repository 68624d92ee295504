"""Cutting the baskets down before an engine starts."""

from collections.abc import Sequence

import numpy as np

from huim.compiled import kernel
from huim.search.data import Baskets
from huim.support.arrays import Flags, Ints, positions_in, starts_of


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
def _copy_kept(baskets: Baskets, kept: Flags, fewer: Baskets) -> None:
    size = 0
    for basket in range(len(baskets.starts) - 1):
        for entry in range(baskets.starts[basket], baskets.starts[basket + 1]):
            item = baskets.items[entry]
            fewer.items[size], fewer.utilities[size] = item, baskets.utilities[entry]
            size += kept[item]
        fewer.starts[basket + 1] = size
