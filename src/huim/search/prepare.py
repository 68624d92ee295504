"""The steps before any engine starts."""

from collections.abc import Sequence

import numpy as np

from huim.arrays import Array, Flags, Ints, positions_in, starts_of
from huim.compiled import kernel
from huim.search.data import Baskets
from huim.search.words import gains_of


def without(baskets: Baskets, items: Sequence[int]) -> Baskets:
    """Take these items out of every basket. Emptied baskets stay."""
    if not items:
        return baskets
    kept = ~_entries_of(baskets, items)
    starts = starts_of(kept)[baskets.starts]
    return Baskets(starts, baskets.items[kept], baskets.utilities[kept], baskets.n_items)


def given(baskets: Baskets, items: Sequence[int]) -> tuple[Baskets, Ints]:
    """Return the rest of each basket that has all these items, and what the items earn in it."""
    if not items:
        return baskets, np.zeros(baskets.size, np.int64)
    wanted = _entries_of(baskets, items)
    rows = np.flatnonzero(_sum_by_basket(baskets, wanted) == len(items))
    lengths = np.diff(baskets.starts)[rows]
    entries = positions_in(baskets.starts[rows], lengths)
    chosen = Baskets(starts_of(lengths), baskets.items[entries], baskets.utilities[entries], baskets.n_items)
    return without(chosen, items), _sum_by_basket(chosen, chosen.utilities * wanted[entries])


def longest(baskets: Baskets) -> int:
    """Return the most items that a basket has."""
    return int(np.diff(baskets.starts).max(initial=0))


def richest(baskets: Baskets) -> Ints:
    """Return the gains in the basket that has the most."""
    best = _richest(baskets)
    gains = baskets.utilities[baskets.starts[best] : baskets.starts[min(best + 1, baskets.size)]]
    return gains[gains > 0]


@kernel
def _richest(baskets: Baskets) -> int:
    best = most = 0
    for basket in range(len(baskets.starts) - 1):
        gains = gains_of(baskets.utilities[baskets.starts[basket] : baskets.starts[basket + 1]])
        if gains > most:
            best, most = basket, gains
    return best


def item_totals(baskets: Baskets) -> tuple[Ints, Ints]:
    """Return the sum of each item's positive utilities, and its number of baskets."""
    gains, counts = np.zeros((2, baskets.n_items), np.int64)
    _add_up(baskets, gains, counts)
    return gains, counts


@kernel
def _add_up(baskets: Baskets, gains: Ints, counts: Ints) -> None:
    for entry, item in enumerate(baskets.items):
        gains[item] += max(0, baskets.utilities[entry])
        counts[item] += 1


def _entries_of(baskets: Baskets, items: Sequence[int]) -> Flags:
    marked = np.zeros(baskets.n_items, bool)
    marked[list(items)] = True
    return marked[baskets.items]


def _sum_by_basket(baskets: Baskets, values: Array) -> Ints:
    return np.diff(starts_of(values)[baskets.starts])
