"""What each item adds up to over all baskets."""

from typing import NamedTuple

import numpy as np

from huim.compiled import kernel
from huim.search.data import Baskets
from huim.search.vectors import gains_of
from huim.support.arrays import Array, Flags, Ints

ITEM = np.dtype([(name, np.int64) for name in ("gains", "losses", "count", "twu")], align=True)


class ItemTotals(NamedTuple):
    """What one pass over the baskets tells. All but the last two go by item code."""

    utilities: Ints  # gains less losses
    gains: Ints  # the positive utilities alone
    counts: Ints  # how many baskets have the item
    twu: Ints  # the gains of those baskets, so the most that an itemset with the item can earn
    longest: int  # the most items in a basket
    richest: Ints  # the gains in the basket that has the most

    @property
    def has_loss(self) -> Flags:
        return self.utilities < self.gains


def item_totals(baskets: Baskets) -> ItemTotals:
    """Sum the baskets by item, exactly."""
    items = np.zeros(baskets.n_items, ITEM)
    longest, begin, end = _add_up(baskets, items)
    gains, losses, counts, twu = (np.ascontiguousarray(items[name]) for name in ITEM.names or ())
    richest = baskets.utilities[begin:end]
    return ItemTotals(gains - losses, gains, counts, twu, longest, richest[richest > 0])


@kernel
def _add_up(baskets: Baskets, items: Array) -> tuple[int, int, int]:
    """Fill `items`. Return the most items in a basket, and where the richest one begins and ends."""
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
            item.losses += max(0, -utility)
            item.count += 1
            item.twu += gains
    return longest, richest_begin, richest_end
