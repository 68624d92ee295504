"""The ways to split itemsets into an antecedent and a consequent, each counted in the baskets."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from huim.analysis.index import STEP, Index, runs_of
from huim.analysis.kernels import Tally
from huim.compiled import kernel
from huim.search.data import Found
from huim.support.arrays import Array, Flags, Ints, positions_in, starts_of


class Side(NamedTuple):
    """The antecedents, or the consequents, of several splits."""

    starts: Ints
    items: Array


class Splits(NamedTuple):
    """Split `i` moves the items at `found.items[places[i]]` from itemset `rows[i]` to its consequent."""

    rows: Ints
    places: Ints
    """Two-dimensional: in one batch, all consequents have the same length."""

    def take(self, chosen: Flags | Ints | slice) -> "Splits":
        return Splits(self.rows[chosen], self.places[chosen])

    def antecedents(self, found: Found) -> Side:
        starts = starts_of(found.starts[self.rows + 1] - found.starts[self.rows] - self.places.shape[1])
        items = np.empty(starts[-1], found.items.dtype)
        _copy_unmoved(found.starts, found.items, self.rows, self.places.ravel(), items)
        return Side(starts, items)

    def consequents(self, found: Found) -> Side:
        return Side(np.arange(len(self.rows) + 1) * self.places.shape[1], found.items[self.places.ravel()])


class Counts(NamedTuple):
    """What the baskets say about several splits."""

    whole: Tally
    antecedent: Tally
    consequent: Tally
    offered: Ints
    """The consequent's utility in the baskets that hold the whole."""


class Splitter:
    """Grows consequents one item at a time, depth first, in batches of bounded size.

    `movable` says which items may be in a consequent.
    """

    def __init__(self, found: Found, index: Index, movable: Flags) -> None:
        self._found, self._index = found, index
        self._movable = np.flatnonzero(movable[found.items])
        self._lengths = np.diff(found.starts)
        # Making an antecedent takes time and memory for each of its items, however rare they are.
        self._costs = index.work(found.starts, found.items) + 32 * self._lengths

    def count(self, longest: int) -> int:
        """Return how many splits there are, or a number past any limit."""
        choices = np.diff(np.searchsorted(self._movable, self._found.starts))
        sizes, repeats = np.unique(choices, return_counts=True)
        consequents = sum(
            times * math.comb(size, length)
            for size, times in zip(sizes.tolist(), repeats.tolist(), strict=True)
            for length in range(1, min(size, longest, 64) + 1)
        )
        return consequents - int(np.sum((choices == self._lengths) & (choices <= longest)))

    def splits(self, longest: int, min_confidence: float) -> Iterator[tuple[Splits, Counts]]:
        """Yield the splits that are confident enough, in one or more batches, which may be empty."""
        rows = np.arange(self._found.size)
        stack = [self._grown(Splits(rows, np.empty((len(rows), 0), np.int64)))]
        while stack:
            splits = next(stack[-1], None)
            if splits is None:
                stack.pop()
                continue
            counts, utilities = self._index.tally(*splits.antecedents(self._found))
            # A longer consequent leaves a shorter antecedent, in more baskets: confidence can only fall.
            confident = self._found.counts[splits.rows] / counts >= min_confidence
            splits = splits.take(confident)
            yield splits, self._counts(splits, Tally(counts[confident], utilities[confident]))
            if len(stack) < longest and len(splits.rows):
                stack.append(self._grown(splits))

    def _counts(self, splits: Splits, antecedents: Tally) -> Counts:
        """Complete the tally of the splits' antecedents."""
        rows, owners = np.unique(splits.rows, return_inverse=True)
        wholes = self._found.take(rows)
        parts = self._index.details(wholes.starts, wholes.items).parts
        places = splits.places + (wholes.starts[:-1] - self._found.starts[rows])[owners, None]
        return Counts(
            whole=Tally(wholes.counts[owners].astype(np.int64), wholes.utilities[owners]),
            antecedent=antecedents,
            consequent=self._index.tally(*splits.consequents(self._found)),
            offered=parts[places].sum(axis=1),
        )

    def _grown(self, splits: Splits) -> Iterator[Splits]:
        """Yield each split with one more item in its consequent, which comes after those that it has."""
        size, starts = splits.places.shape[1], self._found.starts
        splits = splits.take(self._lengths[splits.rows] > size + 1)
        firsts = np.searchsorted(self._movable, splits.places[:, -1] + 1 if size else starts[splits.rows])
        choices = np.searchsorted(self._movable, starts[splits.rows + 1]) - firsts
        for run in list(runs_of(choices * self._costs[splits.rows], 16 * STEP)) or [slice(0)]:
            rows, places = (np.repeat(column, choices[run], axis=0) for column in splits.take(run))
            added = self._movable[positions_in(firsts[run], choices[run])]
            yield Splits(rows, np.column_stack([places, added]))


@kernel
def _copy_unmoved(starts: Ints, items: Array, rows: Ints, moved: Ints, copy: Array) -> None:
    """Copy the itemsets in `rows`, but for the places in `moved`: the same number for each, ascending."""
    size, skipped = 0, 0
    for number, row in enumerate(rows):
        last = (number + 1) * (len(moved) // len(rows))
        for place in range(starts[row], starts[row + 1]):
            if skipped < last and moved[skipped] == place:
                skipped += 1
            else:
                copy[size] = items[place]
                size += 1
