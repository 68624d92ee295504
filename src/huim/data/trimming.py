"""Some baskets without some of their entries: what Spark measures, and sends to a shard."""

import numpy as np

from huim.compiled import kernel
from huim.search.data import Baskets
from huim.support.arrays import Codes, Ints


def trim_baskets(baskets: Baskets, rows: Ints, places: Codes, least: Codes) -> Baskets:
    """Return the baskets in `rows`, each with only the items whose place is at least its `least`."""
    room = int((baskets.starts[rows + 1] - baskets.starts[rows]).sum())
    starts, items, utilities = (
        np.zeros(len(rows) + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.int64),
    )
    _copy_kept(baskets, rows, places, least, Baskets(starts, items, utilities, baskets.n_items))
    return Baskets(starts, items[: starts[-1]], utilities[: starts[-1]], baskets.n_items)


@kernel
def _copy_kept(baskets: Baskets, rows: Ints, places: Codes, least: Codes, kept: Baskets) -> None:
    """Every entry is written, and the next one overwrites it unless it is kept. That needs no branch."""
    end = 0
    for number in range(len(rows)):
        for entry in range(baskets.starts[rows[number]], baskets.starts[rows[number] + 1]):
            item = baskets.items[entry]
            kept.items[end], kept.utilities[end] = item, baskets.utilities[entry]
            end += places[item] >= least[number]
        kept.starts[number + 1] = end
