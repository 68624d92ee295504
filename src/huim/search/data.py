"""What the search takes and what it gives back. Items are codes from 0, numbered in label order."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from huim.compiled import kernel
from huim.compiled.primitives import copy
from huim.support.arrays import Array, Codes, Ints, starts_of

# Gains and losses together, without their signs, stay below this, so that no sum or bound can overflow.
MAX_TOTAL = 2**62


class Baskets(NamedTuple):
    """Basket `b` is the entries `starts[b]:starts[b + 1]`. Its items ascend, and it may be empty."""

    starts: Ints
    items: Codes
    utilities: Ints
    n_items: int

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def gains(self) -> int:
        """The sum of all positive utilities, which percentages are taken of."""
        return int(self.utilities.sum(where=self.utilities > 0))


class Found(NamedTuple):
    """Itemset `i` is `items[starts[i]:starts[i + 1]]`, ascending. See `code_type` for their type."""

    starts: Ints
    items: Array
    utilities: Ints
    counts: Codes

    @property
    def size(self) -> int:
        return len(self.utilities)

    @property
    def nbytes(self) -> int:
        return self.starts.nbytes + self.items.nbytes + self.utilities.nbytes + self.counts.nbytes

    def head(self, size: int) -> "Found":
        """Return the first itemsets."""
        starts = self.starts[: size + 1]
        return Found(starts, self.items[: starts[-1]], self.utilities[:size], self.counts[:size])

    def between(self, begin: int, end: int) -> "Found":
        """Return a run of itemsets. It shares their items, utilities and counts."""
        starts = self.starts[begin : end + 1]
        items = self.items[starts[0] : starts[-1]]
        return Found(starts - starts[0], items, self.utilities[begin:end], self.counts[begin:end])

    def runs(self, items: int) -> Iterator["Found"]:
        """Split the itemsets into one or more runs of about this many items."""
        cuts = np.searchsorted(self.starts, np.arange(items, len(self.items), items)).tolist()
        inner = sorted(set(cuts) - {self.size})
        return (self.between(begin, end) for begin, end in pairwise([0, *inner, self.size]))

    def take(self, rows: Ints) -> "Found":
        """Return these itemsets, in this order."""
        starts = starts_of(self.starts[1:][rows] - self.starts[:-1][rows])
        items = np.empty(starts[-1], self.items.dtype)
        _gather(self.items, self.starts[:-1][rows], starts, items)
        return Found(starts, items, self.utilities[rows], self.counts[rows])


@kernel
def _gather(source: Array, begins: Ints, starts: Ints, target: Array) -> None:
    for run, begin in enumerate(begins):
        copy(target[starts[run] :], source[begin : begin + starts[run + 1] - starts[run]])


def code_type(n_items: int) -> np.dtype[np.unsignedinteger]:
    """Return the narrowest type for item codes, which is also what a Polars `Enum` of them uses."""
    return np.min_scalar_type(n_items)
