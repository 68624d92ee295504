"""Dropping the itemsets that lie inside another."""

from collections.abc import Generator

import numpy as np

from huim.compiled import inlined, kernel
from huim.compiled.primitives import LANES, at_least, both, load, splat, store
from huim.search.data import Found
from huim.support.arrays import Array, Ints

ALL_LANES = 2**LANES - 1
BLOCK = 64 * LANES


def maximal_of(found: Found, n_items: int) -> Generator[None, None, Found]:
    """Return the itemsets that no other holds, in their order, yielding now and then on the way.

    The longest that are left are maximal. A block of them at a time, as a bit per itemset for each item,
    strikes out the shorter ones.
    """
    lengths = np.diff(found.starts)
    rows = np.argsort(-lengths, kind="stable")
    holders = np.zeros(n_items * LANES, np.int64)
    done, left = 0, len(rows)
    while done < left:
        yield
        done, left = _strike_out(found, rows[:left], done, holders)
    return found.take(np.sort(rows[:left]))


@kernel
def _strike_out(found: Found, rows: Ints, done: int, holders: Ints) -> tuple[int, int]:
    """Take a block from `done` on, and close up the rows after it. Return where each of the two ends."""
    left = done
    for row in rows[done:]:
        items = found.items[found.starts[row] : found.starts[row + 1]]
        if _is_held(items, holders):
            continue
        rows[left], bit = row, left - done
        left += 1
        if bit < BLOCK:
            for item in items:
                holders[item * LANES + (bit >> 6)] |= 1 << (bit & 63)
    block_end = min(left, done + BLOCK)
    for row in rows[done:block_end]:
        for item in found.items[found.starts[row] : found.starts[row + 1]]:
            store(holders, item * LANES, splat(0))
    return block_end, left


@inlined
def _is_held(items: Array, holders: Ints) -> bool:
    common = splat(-1)
    for item in items:
        common = both(common, load(holders, item * LANES))
        if at_least(common, splat(0)) & at_least(splat(0), common) == ALL_LANES:
            return False
    return True
