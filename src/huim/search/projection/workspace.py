"""How much of each kind of memory a thread needs."""

import numpy as np

from huim.compiled.primitives import LANES
from huim.search.data import Baskets
from huim.search.projection.bond import new_cover
from huim.search.projection.rows import MOST_SLOTS
from huim.search.projection.sparse import ENTRIES_AT_ONCE
from huim.search.projection.state import CANDIDATE, NODE, PICK, TALLY, Work
from huim.search.projection.table import TABLE_SIZE
from huim.search.scratch import padded_zeros, scratch
from huim.support.arrays import Ints


def new_work(
    baskets: Baskets, longest: int, by_item: tuple[Ints, Ints, Ints, Ints] | None, arena: int
) -> Work:
    """Make one thread's memory. Most of it is never touched, and so costs nothing."""
    items, rows, depth = baskets.n_items + 1, baskets.size + 1, longest + 3
    return Work(
        depth=padded_zeros(1),
        visited=padded_zeros(1),
        nodes=np.zeros(depth, NODE),
        path=padded_zeros(depth),
        arena=scratch(arena),
        picks=scratch(rows, PICK),
        entries=padded_zeros(ENTRIES_AT_ONCE + longest + 2 * LANES),
        tallies=np.zeros(items, TALLY),
        candidates=scratch(items, CANDIDATE),
        sources=padded_zeros(items),
        targets=np.full(items, -1, np.int32),
        places=scratch(items, np.int32),
        slots=scratch(MOST_SLOTS, np.int32),
        keys=scratch(rows),
        table=scratch(TABLE_SIZE),
        spare=scratch(items + 4 * LANES),
        ordered=padded_zeros(items),
        cover=None if by_item is None else new_cover(*by_item, depth),
    )
