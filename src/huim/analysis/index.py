"""An index from items to their baskets, which counts any itemsets of those items."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from huim.analysis import kernels
from huim.analysis.bands import Bands, Floats, bands_of
from huim.analysis.expectation import ALL_SPLITS, fill_expected, subset_space
from huim.analysis.kernels import ABSENT, Details, HolderSpace, Postings, Sets, Tally
from huim.compiled.primitives import LANES
from huim.search.data import Baskets
from huim.search.totals import item_totals
from huim.support.arrays import Array, Codes, Ints, starts_of
from huim.support.threads import in_threads

# A kernel returns after about this many postings, so that Ctrl-C is prompt and threads share the work.
STEP = 5_000_000
RUNS_PER_THREAD = 3
FINEST_CUT = 16
"""A step is cut into at most this many runs, as smaller ones would not repay a thread."""

S = TypeVar("S")
T = TypeVar("T")
Filler = Callable[[Postings, Sets, S, T], None]


class Index:
    """The baskets of `items`, which may repeat. `frequencies` has the number of baskets of every item.

    `customers` has a number for each basket's customer, or -1. The `bands` are by default the baskets' own.
    """

    def __init__(
        self,
        baskets: Baskets,
        items: Array,
        threads: int = 1,
        customers: Codes | None = None,
        bands: Bands | None = None,
    ) -> None:
        self.frequencies = item_totals(baskets).counts
        self.bands = bands or bands_of(baskets)
        self.threads = threads
        self._words = (baskets.size // (64 * LANES) + 1) * LANES
        sizes = np.zeros(baskets.n_items, np.int64)
        sizes[items] = self.frequencies[items]
        self.postings = _empty_postings(sizes, self._words, self.bands, customers)
        self._n_customers = int(self.postings.customers.max(initial=ABSENT)) + 1
        kernels.fill_postings(baskets, self.postings, self.postings.starts.copy())

    def tally(self, starts: Ints, items: Array) -> Tally:
        """Count the itemsets `items[starts[i]:starts[i + 1]]`."""
        tally = Tally(*np.empty((2, len(starts) - 1), np.int64))
        return self._fill(kernels.fill_tally, starts, items, tally)

    def pairs(self, pairs: Array) -> Tally:
        """Count the pairs that are the rows of an array."""
        return self.tally(np.arange(len(pairs) + 1) * 2, pairs.ravel())

    def details(self, starts: Ints, items: Array) -> Details:
        """Look into the itemsets `items[starts[i]:starts[i + 1]]`."""
        columns = dict(zip(Details._fields[:-2], np.empty((8, len(starts) - 1), np.int64), strict=True))
        details = Details(**columns, parts=np.empty(len(items), np.int64), add_ons=np.empty(len(starts) - 1))
        return self._fill(kernels.fill_details, starts, items, details)

    def expected(self, starts: Ints, items: Array) -> Floats:
        """Return how many baskets each itemset would have by chance. It is NaN for one item."""
        lengths = np.diff(starts)
        bitmaps = np.where(lengths > ALL_SPLITS, 3 * lengths, 2 ** np.minimum(lengths, ALL_SPLITS))
        space = partial(subset_space, int(lengths.max(initial=0)), self._words, len(self.bands.counts))
        costs = bitmaps * (self._words + 8 * len(self.bands.counts))
        return self._in_steps(fill_expected, starts, items, np.empty(len(lengths)), costs, space)

    def holders(self, items: Array) -> tuple[Codes, Ints]:
        """Return the baskets that have all of these items, and the items' utility in each."""
        scratch = self.scratch()
        count = kernels.fill_holders(self.postings, items.astype(np.int32), scratch)
        holders = self.postings.originals[scratch.holders[:count]]
        order = np.argsort(holders)
        return holders[order], scratch.amounts[order]

    def work(self, starts: Ints, items: Array) -> Ints:
        """Estimate how many postings each itemset takes to count."""
        rarest: Ints = np.minimum.reduceat(self.frequencies.astype(np.int32)[items], starts[:-1])
        return rarest * np.diff(starts)

    def scratch(self) -> HolderSpace:
        room = self._words * 64
        return HolderSpace(
            np.empty(room, np.int32),
            np.empty(room, np.int64),
            *(np.zeros(size, np.int64) for size in (self._words, self._n_customers, self._n_customers)),
        )

    def _fill(self, kernel: Filler[HolderSpace, T], starts: Ints, items: Array, out: T) -> T:
        costs = self.work(starts, items) + np.diff(starts) * (self._words // 8)
        return self._in_steps(kernel, starts, items, out, costs, self.scratch)

    def _in_steps(
        self, kernel: Filler[S, T], starts: Ints, items: Array, out: T, costs: Ints, space: Callable[[], S]
    ) -> T:
        codes = items.astype(np.int32, copy=False)

        def step(rows: slice) -> None:
            kernel(self.postings, Sets(starts, codes, rows.start, rows.stop), space(), out)

        steps = shared_runs(costs, STEP, self.threads)
        list(in_threads(step, steps, min(self.threads, len(steps))))
        return out


def runs_of(costs: Array, budget: int) -> Iterator[slice]:
    """Cut rows into runs that each cost the budget, give or take one row."""
    spent = starts_of(costs)[:-1] // budget
    cuts = np.flatnonzero(np.diff(spent, prepend=-1, append=-1))
    return (slice(start, stop) for start, stop in pairwise(cuts.tolist()))


def shared_runs(costs: Array, budget: int, threads: int) -> list[slice]:
    """Like `runs_of`, but work that is under a few budgets is still cut up, so that no thread stands idle."""
    even = int(costs.sum()) // (RUNS_PER_THREAD * threads) + 1 if threads > 1 else budget
    return list(runs_of(costs, min(budget, max(even, budget // FINEST_CUT))))


def _empty_postings(sizes: Ints, words: int, bands: Bands, customers: Codes | None) -> Postings:
    """Make room for these numbers of postings, and for bitmaps and columns of the commonest items."""
    starts = starts_of(sizes)
    common = np.flatnonzero(sizes * 32 > words)
    affordable = max(starts[-1], 2**21) // max(words, 1)
    common = common[np.argsort(-sizes[common])[:affordable]]
    bitmaps = np.full(len(sizes), ABSENT, np.int64)
    bitmaps[common] = np.arange(len(common)) * words
    n_baskets = len(bands.of_baskets)
    has_column = sizes * 4 > n_baskets
    originals = np.argsort(bands.of_baskets.astype(np.uint8), kind="stable").astype(np.int32)
    return Postings(
        starts,
        baskets=np.empty(starts[-1], np.int32),
        utilities=np.empty(starts[-1], np.int64),
        totals=np.zeros(len(sizes), np.int64),
        bitmaps=bitmaps,
        words=np.zeros(len(common) * words, np.int64),
        firsts=np.empty(len(common) * words, np.int64),
        columns=np.where(has_column, (np.cumsum(has_column) - 1) * n_baskets, ABSENT),
        by_basket=np.empty(has_column.sum() * n_baskets, np.int64),
        bands=bands,
        by_band=np.zeros(len(sizes) * len(bands.counts), np.int32),
        originals=originals,
        customers=np.zeros(0, np.int32) if customers is None else customers[originals].astype(np.int32),
    )
