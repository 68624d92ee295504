"""Running `growth` on many branches: its arrays, its steps and its threads."""

import threading
from collections.abc import Iterator

import numpy as np

from huim.analysis.bands import Floats, room_left
from huim.analysis.bundles import growth
from huim.analysis.bundles.goal import BundleGoal
from huim.analysis.bundles.growth import COMPANION, LINK, Branches, GrowthSpace, Terms
from huim.analysis.index import STEP, Index, runs_of
from huim.search.data import Baskets
from huim.support.arrays import Array
from huim.support.threads import in_threads

LINKS_AT_ONCE = 2**16


class Grower:
    def __init__(self, baskets: Baskets, index: Index, goal: BundleGoal, link_surprise: float) -> None:
        self._index = index
        self.allowed = index.frequencies >= goal.min_support
        self.allowed[list(goal.exclude)] = False
        ranks = np.empty(baskets.n_items, np.int32)
        ranks[np.argsort(index.frequencies, kind="stable")] = np.arange(baskets.n_items)
        ranks[list(goal.include)] = -1
        allowances = np.empty(baskets.size, np.int64)
        growth.fill_allowances(baskets, allowances)
        ceilings = _ceilings(index, goal.max_length)
        self._terms = Terms(
            baskets,
            allowances,
            self.allowed,
            ranks,
            ceilings,
            goal.min_support,
            goal.max_length,
            link_surprise,
        )
        self._spaces = threading.local()
        # The size of the basket that an average posting is in.
        sizes, counts = index.bands.sizes, index.bands.counts
        self._basket_size = int(counts @ sizes**2 / max(counts @ sizes, 1)) + 1

    def grow(
        self, rows: Array, floor: float, bundle_surprise: float
    ) -> Iterator[tuple[Array, Floats, Array]]:
        """Yield runs of the branches, each with its `Branches.left` and its links."""

        def step(run: slice) -> tuple[Array, Floats, Array]:
            own = rows[run]
            items, surprises, done = (
                np.ascontiguousarray(own[name]) for name in ("items", "surprise", "done")
            )
            left = np.zeros(len(own))
            branches = Branches(items.ravel(), items.shape[1], surprises, done, left, floor, bundle_surprise)
            return own, left, self._links(branches)

        costs = (
            self._index.frequencies[rows["items"]].min(axis=1) * self._basket_size // rows["items"].shape[1]
        )
        return in_threads(step, runs_of(costs, 4 * STEP), self._index.threads)

    def _links(self, branches: Branches) -> Array:
        space, batches, row = self._space(), [], 0
        while row < len(branches.done):
            row, size = growth.grow(self._index.postings, self._terms, branches, space, row)
            batches.append(space.links[:size].copy())
        return np.concatenate(batches)

    def _space(self) -> GrowthSpace:
        """Return this thread's working memory."""
        if not hasattr(self._spaces, "own"):
            n_items, n_bands = len(self.allowed), len(self._index.bands.counts)
            self._spaces.own = GrowthSpace(
                self._index.scratch(),
                companions=np.zeros(n_items, COMPANION),
                met=np.empty(n_items + 1, np.int32),
                by_band=np.empty(n_bands, np.int32),
                weights=np.empty(n_bands),
                links=np.empty(n_items + LINKS_AT_ONCE, LINK),
            )
        space: GrowthSpace = self._spaces.own
        return space


def _ceilings(index: Index, max_length: int) -> Floats:
    """An item that is in most baskets is expected with whatever else, which keeps dense data in check."""
    bands, ceilings = index.bands, np.ones(len(index.frequencies))
    by_band = index.postings.by_band.reshape(len(ceilings), len(bands.counts))
    for item in np.flatnonzero(index.frequencies * 4 > bands.starts[-1]):
        shares = zip((by_band[item] / bands.counts).tolist(), bands.sizes.tolist(), strict=True)
        least = min(share * room_left(size, 1, share, max_length - 1) for share, size in shares if share)
        ceilings[item] = 1 - least + 1e-12
    return ceilings
