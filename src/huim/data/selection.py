"""Picking rows from an answer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from huim.errors import QueryError
from huim.search.data import Found
from huim.support.arrays import Flags, Ints

if TYPE_CHECKING:
    from huim.results.itemsets import Itemsets


def picked(found: Found, key: Any) -> Found:
    """Return the rows that a slice, a mask or a list of positions picks."""
    if isinstance(key, slice):
        begin, end, step = key.indices(found.size)
        return found.between(begin, max(begin, end)) if step == 1 else found.take(np.arange(begin, end, step))
    rows = np.asarray(key.fill_null(False) if isinstance(key, pl.Series) and key.dtype == pl.Boolean else key)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "biu"):
        raise TypeError(
            "Rows are picked by a position, a slice, a mask or positions. For columns, use to_polars()."
        )
    if rows.dtype == bool and len(rows) == found.size and rows.all():
        return found
    return found.take(np.arange(found.size)[rows if rows.size else []])


def with_items(
    itemsets: Itemsets, include: Any, exclude: Any, min_length: int | None, max_length: int | None
) -> Flags:
    """Mark the rows of these lengths that have all of `include` and none of `exclude`."""
    found, lengths = itemsets.found, np.diff(itemsets.found.starts)
    keep: Flags = lengths >= (min_length or 0)
    if max_length is not None:
        keep &= lengths <= max_length
    if wanted := set(itemsets.transactions.codes_of(as_labels(include))):
        keep &= _matches(found, wanted) == len(wanted)
    if unwanted := set(itemsets.transactions.codes_of(as_labels(exclude))):
        keep &= _matches(found, unwanted) == 0
    return keep


def has_itemset(itemsets: Itemsets, items: Any) -> bool:
    try:
        length = len(set(itemsets.transactions.codes_of(labels := as_labels(items))))
    except QueryError:
        return False
    return bool(with_items(itemsets, labels, (), length, length).any())


def meeting(itemsets: Itemsets, conditions: Iterable[pl.Expr | str]) -> pl.Series:
    """Mark the rows that meet every condition. Measures are computed only if one is named."""
    try:
        condition = pl.all_horizontal(pl.sql_expr(one) if isinstance(one, str) else one for one in conditions)
        frame = itemsets.to_polars()
        if not set(condition.meta.root_names()) <= set(frame.columns):
            frame = itemsets.measures()
        return frame.with_columns(keep=condition.fill_null(False))["keep"]
    except pl.exceptions.PolarsError as error:
        raise QueryError(f"Cannot filter by this condition: {str(error).splitlines()[0]}") from error


def as_labels(items: Any) -> list[Any]:
    """Return one label, several or none as a list."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _matches(found: Found, codes: set[int]) -> Ints:
    """Count how many of the codes each itemset has."""
    places = np.flatnonzero(np.isin(found.items, list(codes)))
    return np.bincount(np.searchsorted(found.starts, places, side="right") - 1, minlength=found.size)
