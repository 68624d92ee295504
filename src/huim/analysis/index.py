"""An index from items to their baskets, which counts any itemsets of those items."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np

from huim.analysis import kernels
from huim.analysis.kernels import ABSENT, Details, HolderSpace, Postings, Sets, Tally
from huim.compiled.primitives import LANES
from huim.search.data import Baskets
from huim.search.totals import item_totals
from huim.support.arrays import Array, Codes, Ints, starts_of
from huim.support.threads import in_threads

# A kernel returns after about this many postings, so that Ctrl-C is prompt and threads share the work.
STEP = 5_000_000

T = TypeVar("T")


class Index:
    """The baskets of `items`, which may repeat. `frequencies` has the number of baskets of every item."""

    def __init__(self, baskets: Baskets, items: Array, threads: int = 1) -> None:
        self.frequencies = item_totals(baskets).counts
        self._threads = threads
        self._words = -(-baskets.size // (64 * LANES)) * LANES
        sizes = np.zeros(baskets.n_items, np.int64)
        sizes[items] = self.frequencies[items]
        self._postings = _empty_postings(sizes, self._words)
        kernels.fill_postings(baskets, self._postings, self._postings.starts.copy())

    def tally(self, starts: Ints, items: Array) -> Tally:
        """Count the itemsets `items[starts[i]:starts[i + 1]]`."""
        tally = Tally(*np.empty((2, len(starts) - 1), np.int64))
        return self._fill(kernels.fill_tally, starts, items, tally)

    def pairs(self, pairs: Array) -> Tally:
        """Count the pairs that are the rows of an array."""
        return self.tally(np.arange(len(pairs) + 1) * 2, pairs.ravel())

    def details(self, starts: Ints, items: Array) -> Details:
        """Look into the itemsets `items[starts[i]:starts[i + 1]]`."""
        top_basket, largest, second, with_any = np.empty((4, len(starts) - 1), np.int64)
        details = Details(top_basket, largest, second, with_any, parts=np.empty(len(items), np.int64))
        return self._fill(kernels.fill_details, starts, items, details)

    def holders(self, items: Array) -> tuple[Codes, Ints]:
        """Return the baskets that have all of these items, and the items' utility in each."""
        scratch = self._scratch()
        count = kernels.fill_holders(self._postings, items.astype(np.int32), scratch)
        return scratch.holders[:count], scratch.amounts[:count]

    def work(self, starts: Ints, items: Array) -> Ints:
        """Estimate how many postings each itemset takes to count."""
        rarest: Ints = np.minimum.reduceat(self.frequencies.astype(np.int32)[items], starts[:-1])
        return rarest * np.diff(starts)

    def _fill(
        self, kernel: Callable[[Postings, Sets, HolderSpace, T], None], starts: Ints, items: Array, out: T
    ) -> T:
        codes = items.astype(np.int32, copy=False)

        def step(rows: slice) -> None:
            kernel(self._postings, Sets(starts, codes, rows.start, rows.stop), self._scratch(), out)

        steps = list(runs_of(self.work(starts, items) + np.diff(starts) * (self._words // 8), STEP))
        list(in_threads(step, steps, min(self._threads, len(steps))))
        return out

    def _scratch(self) -> HolderSpace:
        room = self._words * 64
        return HolderSpace(
            np.empty(room, np.int32), np.empty(room, np.int64), np.zeros(self._words, np.int64)
        )


def runs_of(costs: Array, budget: int) -> Iterator[slice]:
    """Cut rows into runs that each cost the budget, give or take one row."""
    spent = starts_of(costs)[:-1] // budget
    cuts = np.flatnonzero(np.diff(spent, prepend=-1, append=-1))
    return (slice(start, stop) for start, stop in pairwise(cuts.tolist()))


def _empty_postings(sizes: Ints, words: int) -> Postings:
    """Make room for these numbers of postings, and for bitmaps of the commonest items."""
    starts = starts_of(sizes)
    common = np.flatnonzero(sizes * 32 > words)
    affordable = max(starts[-1], 2**21) // max(words, 1)
    common = common[np.argsort(-sizes[common])[:affordable]]
    bitmaps = np.full(len(sizes), ABSENT, np.int64)
    bitmaps[common] = np.arange(len(common)) * words
    return Postings(
        starts,
        baskets=np.empty(starts[-1], np.int32),
        utilities=np.empty(starts[-1], np.int64),
        totals=np.zeros(len(sizes), np.int64),
        bitmaps=bitmaps,
        words=np.zeros(len(common) * words, np.int64),
        firsts=np.empty(len(common) * words, np.int64),
    )
