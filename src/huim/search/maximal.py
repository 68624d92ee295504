"""Dropping the itemsets that lie inside another."""

from collections.abc import Generator

import numpy as np

from huim.arrays import Ints
from huim.compiled import kernel
from huim.search.data import Found

WORDS = 16
BLOCK = 64 * WORDS


def maximal_of(found: Found, n_items: int) -> Generator[None, None, Found]:
    """Return the itemsets that no other holds, in their order, yielding now and then on the way.

    The longest that are left are maximal. A block of them at a time, as a bit per itemset for each item, strikes
    out the shorter ones.
    """
    lengths = np.diff(found.starts)
    rows = np.argsort(-lengths, kind="stable")
    holders = np.zeros(n_items * WORDS, np.int64)
    done, left = 0, len(rows)
    while done < left:
        yield
        done, left = _strike_out(found, rows[:left], done, holders, np.empty(WORDS, np.int64))
    return found.take(np.sort(rows[:left]))


@kernel
def _strike_out(found: Found, rows: Ints, done: int, holders: Ints, common: Ints) -> tuple[int, int]:
    """Take a block from `done` on, and close up the rows after it. Return where each of the two ends."""
    block_end = left = done
    for row in rows[done:]:
        items = found.items[found.starts[row] : found.starts[row + 1]]
        for word in range(WORDS):
            common[word] = -1
        held = -1
        for item in items:
            held = 0
            for word in range(WORDS):
                common[word] &= holders[item * WORDS + word]
                held |= common[word]
            if not held:
                break
        if held:
            continue
        rows[left] = row
        left += 1
        if (bit := block_end - done) < BLOCK:
            block_end += 1
            for item in items:
                holders[item * WORDS + bit // 64] |= 1 << bit % 64
    for row in rows[done:block_end]:
        for item in found.items[found.starts[row] : found.starts[row + 1]]:
            for word in range(WORDS):
                holders[item * WORDS + word] = 0
    return block_end, left
