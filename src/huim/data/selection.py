"""Picking rows from an answer."""

from typing import Any

import numpy as np
import polars as pl

from huim.data.catalogue import Catalogue
from huim.search.data import Found
from huim.support.arrays import Array, Flags, Ints


def positions_of(key: Any, size: int) -> Ints:
    """Return the rows that a slice, a mask or a list of positions picks among this many."""
    if isinstance(key, slice):
        return np.arange(*key.indices(size))
    rows = np.asarray(key.fill_null(False) if isinstance(key, pl.Series) and key.dtype == pl.Boolean else key)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "biu"):
        raise TypeError(
            "Rows are picked by a position, a slice, a mask or positions. For columns, use to_polars()."
        )
    return np.arange(size)[rows if rows.size else []]


def picked(found: Found, key: Any) -> Found:
    """Return those rows. A run of them shares the memory of the whole."""
    if isinstance(key, slice) and key.step in (None, 1):
        begin, end, _ = key.indices(found.size)
        return found.between(begin, max(begin, end))
    return found.take(positions_of(key, found.size))


def with_items(
    starts: Ints,
    items: Array,
    catalogue: Catalogue,
    include: Any = None,
    exclude: Any = None,
    min_length: int | None = None,
    max_length: int | None = None,
) -> Flags:
    """Mark the runs of items that have these lengths, all of `include` and none of `exclude`."""

    def matches(codes: set[int]) -> Ints:
        places = np.flatnonzero(np.isin(items, list(codes)))
        return np.bincount(np.searchsorted(starts, places, side="right") - 1, minlength=len(lengths))

    lengths = np.diff(starts)
    keep: Flags = lengths >= (min_length or 0)
    if max_length is not None:
        keep &= lengths <= max_length
    if wanted := set(catalogue.codes_of(include)):
        keep &= matches(wanted) == len(wanted)
    if unwanted := set(catalogue.codes_of(exclude)):
        keep &= matches(unwanted) == 0
    return keep
