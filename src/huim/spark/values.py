"""What travels between executors."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from huim.search.data import Baskets
from huim.support.arrays import Array, Ints, positions_in, starts_of

Pair = tuple[int, Any]
"""A key and a value."""
REPORT = -1
"""The key of a value that is for the driver."""


class Block(NamedTuple):
    """Some whole baskets, in the narrowest types that hold them."""

    lengths: Array
    items: Array
    utilities: Array

    @classmethod
    def of(cls, lengths: Array, items: Array, utilities: Array) -> "Block":
        return cls(narrow(lengths), narrow(items), narrow(utilities))

    @property
    def nbytes(self) -> int:
        return self.lengths.nbytes + self.items.nbytes + self.utilities.nbytes


def joined(blocks: Iterable[Block], n_items: int) -> Baskets:
    """Return the baskets of one or more blocks, in the search's types."""
    lengths, items, utilities = zip(*blocks, strict=True)
    return Baskets(
        starts_of(np.concatenate(lengths, dtype=np.int64)),
        np.concatenate(items, dtype=np.int32),
        np.concatenate(utilities, dtype=np.int64),
        n_items,
    )


class Columns:
    """A block's entries, found by item or by basket."""

    def __init__(self, block: Block, n_items: int) -> None:
        self.baskets = baskets = joined([block], n_items)
        self.lengths = np.diff(baskets.starts)
        self._counts = np.bincount(baskets.items, minlength=n_items)
        self._starts = starts_of(self._counts)
        rows = np.repeat(np.arange(baskets.size), self.lengths)
        self._rows = np.sort(baskets.items.astype(np.int64) << 32 | rows) & (2**32 - 1)

    def rows_of(self, items: Ints) -> tuple[Ints, Ints]:
        """Return the baskets of each item, one item after another, and how many each item has."""
        return self._rows[positions_in(self._starts[items], self._counts[items])], self._counts[items]

    def matches(self, items: Iterable[int]) -> Ints:
        """Return how many of these items each basket has."""
        return np.bincount(self.rows_of(np.fromiter(items, np.int64))[0], minlength=self.baskets.size)

    def entries_of(self, rows: Ints) -> Ints:
        return positions_in(self.baskets.starts[rows], self.lengths[rows])


def sums_of(values: Array, lengths: Array) -> Ints:
    """Return the sum of each run of the values."""
    return np.diff(starts_of(values)[starts_of(lengths)])


def totals_by(keys: Array, values: Array, size: int) -> Ints:
    """Return the exact sum of each key's values. `bincount` would sum them as floats."""
    totals = np.zeros(size, np.int64)
    np.add.at(totals, keys, values)
    return totals


def narrow(values: Array) -> Array:
    least, most = int(values.min(initial=0)), int(values.max(initial=0))
    kinds = (np.iinfo(name) for name in ("uint8", "int8", "uint16", "int16", "int32", "int64"))
    return values.astype(next(kind.dtype for kind in kinds if kind.min <= least and most <= kind.max))
